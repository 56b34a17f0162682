"""The command line."""

from preplab.cli.arguments import main

__all__ = ["main"]
