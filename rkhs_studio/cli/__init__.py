"""The command line. It imports only what the chosen command needs."""

from rkhs_studio.cli.commands import main

__all__ = ["main"]
