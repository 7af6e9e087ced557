"""Edits to registration blocks."""
