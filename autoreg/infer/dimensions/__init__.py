"""What an InferMeta or an `InferShape` does with dimensions.

The dtype interpreter forgets arithmetic. These functions are little else, so they are read into
formulas here: to try them on static build's placeholders, and to compare two of them.
"""
