"""The command line. Commands import what they need when they run, to keep start-up quick."""

# Importing a module registers its commands, in the order that --help shows.
# isort: off
from tablelaw.cli.app import app, main
from tablelaw.cli import stage_commands, check_command, slack_command  # noqa: F401
from tablelaw.cli import statistic_command, truth_commands, sample_command, audit_command  # noqa: F401
# isort: on

__all__ = ["app", "main"]
