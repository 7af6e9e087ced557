"""Code with no source to read: the standard library, the tensor API and dtype dispatch."""
