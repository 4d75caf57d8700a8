"""The command line. Commands import what they need when they run, to keep start-up quick."""

from tablelaw.cli import (  # noqa: F401
    audit_command,
    check_command,
    slack_command,
    stage_commands,
    truth_commands,
)
from tablelaw.cli.app import app, main

__all__ = ["app", "main"]
