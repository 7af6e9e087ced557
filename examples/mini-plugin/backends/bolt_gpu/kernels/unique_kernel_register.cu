#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/kernels/impl/unique_kernel_impl.h"

PD_CUSTOM_KERNEL_REGISTER(
    unique, bolt_gpu, ALL_LAYOUT, phi::UniqueKernel, float, int) {
  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);
}
