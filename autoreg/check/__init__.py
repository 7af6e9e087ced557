"""From tables to faults, in workers and with a cache."""
