"""What InferMeta and the executor say of a dtype, compared with the kernel."""
