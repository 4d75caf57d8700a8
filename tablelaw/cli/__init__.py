"""The command line. Commands import what they need when they run, to keep start-up quick."""

# Importing a module registers its commands, in the order that --help shows.
# isort: off
from tablelaw.cli.app import app, main
from tablelaw.cli import stage_commands, check_command, slack_command  # noqa: F401
from tablelaw.cli import truth_commands, sample_command, statistic_command  # noqa: F401
from tablelaw.cli import audit_command  # noqa: F401
# isort: on

__all__ = ["app", "main"]
