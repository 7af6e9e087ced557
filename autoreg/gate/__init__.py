"""Which faults count: not those that a comment ignores, or that are known from before."""
