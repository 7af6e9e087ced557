"""Judging what supplies the executor with the dtype of an `UNDEFINED` output."""
