#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void AllCloseKernel(const Context& dev_ctx,
                    const DenseTensor& x,
                    const DenseTensor& y,
                    DenseTensor* out) {
  bool* result = dev_ctx.template Alloc<bool>(out);
  *result = LargestGap(x.data<T>(), y.data<T>(), x.numel()) < 1e-8;
}

}  // namespace phi

PD_REGISTER_KERNEL(
    allclose, CPU, ALL_LAYOUT, phi::AllCloseKernel, float, double) {
  kernel->OutputAt(0).SetDataType(phi::DataType::BOOL);
}
