"""Questions about a kernel or a block, and their answers."""
