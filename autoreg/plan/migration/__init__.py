"""Replaces an operator's hand-written `InferShape` with its InferMeta."""
