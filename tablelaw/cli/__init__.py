"""The command line. Commands import what they need when they run, to keep start-up quick."""

from tablelaw.cli import audit_command  # noqa: F401 (registers the command)
from tablelaw.cli import check_command, stage_commands, truth_commands  # noqa: F401
from tablelaw.cli.app import app, main

__all__ = ["app", "main"]
