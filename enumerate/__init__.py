"""Finite objects: margins, tables, counts, parameters, states, bins and the exchange graph."""
