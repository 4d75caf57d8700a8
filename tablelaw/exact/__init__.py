"""Exact numbers, enclosures, distributions and verdicts. Nothing here knows of tables."""
