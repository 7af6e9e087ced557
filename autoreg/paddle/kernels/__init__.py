"""The registrations of a tree."""
