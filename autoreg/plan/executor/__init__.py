"""Edits that give the static executor the dtype of an `UNDEFINED` output."""
