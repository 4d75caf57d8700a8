"""Verdicts on other people's samplers, chains and draws."""
