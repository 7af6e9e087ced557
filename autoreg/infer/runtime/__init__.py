"""One run: its call stack, its budget, the dtypes of its tensors, and the table of models."""
