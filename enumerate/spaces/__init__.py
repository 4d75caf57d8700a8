"""Spaces of tables: margins, counting, listing and ranking."""
