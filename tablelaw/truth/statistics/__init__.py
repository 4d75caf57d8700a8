"""Exact tails and distributions of statistics on tables.

`result` is the front, `definitions` has the statistics, and `methods` chooses among `two_by_two`,
`search`, `halves` and `listing`. A search goes through `cells`, `scales`, `network`,
`partial_sums`, `pairing` and `weighing`, in that order.
"""
