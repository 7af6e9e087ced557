"""Infers the output dtypes of PaddlePaddle's kernels and corrects their registrations."""
