"""Which code may use a file or a name, told from the text alone."""
