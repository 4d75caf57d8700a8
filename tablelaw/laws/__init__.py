"""Laws on tables and states: what each is of, and how it is shown and saved."""
