"""Partial tables within bounds, as a graph whose paths are the tables.

Columns are filled in turn. A node is what the rows still need, sorted within each group of rows
that the rest of the problem cannot tell apart. `schedule.py` finds those groups, `estimate.py`
says how many nodes there will be, `hashed.py` or `conjugate.py` makes them, and `paths.py` sums
over the paths.
"""
