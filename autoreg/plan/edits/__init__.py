"""Byte edits, and a checkout that has them applied."""
