"""The static executor's blacklist and its branches."""
