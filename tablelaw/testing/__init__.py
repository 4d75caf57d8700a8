"""Helpers for users' own test suites. A failure's message shows the witness."""

from tablelaw.testing.audits import assert_chain, assert_draws, assert_sampler
from tablelaw.testing.claims import assert_claims, claim_cases

__all__ = ["assert_chain", "assert_claims", "assert_draws", "assert_sampler", "claim_cases"]
