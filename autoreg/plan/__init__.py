"""From tables to findings to verified byte edits."""
