"""The command line. Commands import what they need when they run, to keep start-up quick."""

from tablelaw.cli.app import app, main

__all__ = ["app", "main"]
