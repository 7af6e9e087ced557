"""Edits to InferMeta, and to the kernels and the YAML that go with them."""
