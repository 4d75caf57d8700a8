"""The number of tables with given margins.

It is the coefficient of x^r in Π_j h_{c_j}(x), with h the complete symmetric polynomial. Each
module here extracts it in its own way, and `choice.py` picks the one estimated to be cheapest.
"""

from tablelaw.enumerate.spaces.counting.choice import count_tables

__all__ = ["count_tables"]
