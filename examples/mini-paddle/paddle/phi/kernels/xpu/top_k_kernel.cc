#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void TopkKernel(const Context& dev_ctx,
                const DenseTensor& x,
                int k,
                bool sorted,
                DenseTensor* out,
                DenseTensor* indices) {
  PADDLE_ENFORCE_EQ(
      sorted, true, errors::Unimplemented("XPU always sorts its results."));
  T* values = dev_ctx.template Alloc<T>(out);
  int64_t* positions = dev_ctx.template Alloc<int64_t>(indices);
  xpu::largest(dev_ctx.x_context(), x.data<T>(), k, values, positions);
}

}  // namespace phi

PD_REGISTER_KERNEL(topk, XPU, ALL_LAYOUT, phi::TopkKernel, float) {}
