"""The bytes of a work tree or a git revision, and the cache."""
