"""The command line."""

from preplab.cli.arguments import main, program

__all__ = ["main", "program"]
