"""The law of a program, from its random choices."""
