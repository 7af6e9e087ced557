"""Frozen values shared by every other package."""
