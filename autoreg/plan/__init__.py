"""From faults to verified byte edits."""
