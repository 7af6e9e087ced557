"""The command line."""

from autoreg.cli.group import main

__all__ = ["main"]
