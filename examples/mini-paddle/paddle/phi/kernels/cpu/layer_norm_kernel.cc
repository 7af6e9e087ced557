#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/kernels/impl/layer_norm_kernel_impl.h"

PD_REGISTER_KERNEL(
    layer_norm, CPU, ALL_LAYOUT, phi::LayerNormKernel, float, double) {}
