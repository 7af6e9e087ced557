"""Operators: their YAML, names, signatures and unit tests."""
