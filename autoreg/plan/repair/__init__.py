"""Edits to InferMeta and to the executor, and to-dos where none is safe."""
