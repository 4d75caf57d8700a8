"""Tables and draws, read from files as people save them."""
