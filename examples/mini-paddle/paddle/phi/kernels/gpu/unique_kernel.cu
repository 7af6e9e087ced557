#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/kernels/impl/unique_kernel_impl.h"

PD_REGISTER_KERNEL(unique, GPU, ALL_LAYOUT, phi::UniqueKernel, float, int) {}
