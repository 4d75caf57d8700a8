"""The number of tables in a space.

It is the coefficient of x^r in Π_j h_{c_j}(x), with h the complete symmetric polynomial. Bounds cut
off the powers of each variable in h, which for 0-1 matrices leaves the elementary polynomial. Each
module here extracts the coefficient in its own way, and `choice.py` picks the cheapest.
"""

from tablelaw.enumerate.spaces.counting.choice import count_tables

__all__ = ["count_tables"]
