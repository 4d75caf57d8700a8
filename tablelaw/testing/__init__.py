"""Helpers for users' own test suites. A failure's message shows the witness."""

from tablelaw.testing.audits import assert_chain, assert_draws, assert_sampler

__all__ = ["assert_chain", "assert_draws", "assert_sampler"]
