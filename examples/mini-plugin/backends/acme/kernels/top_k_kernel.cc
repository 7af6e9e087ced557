#include "paddle/phi/extension.h"

namespace custom_kernel {

template <typename T, typename Context>
void TopkKernel(const Context& dev_ctx,
                const phi::DenseTensor& x,
                int k,
                bool sorted,
                phi::DenseTensor* out,
                phi::DenseTensor* indices) {
  T* values = dev_ctx.template Alloc<T>(out);
  int* positions = dev_ctx.template Alloc<int>(indices);
  acmeTopk(dev_ctx.stream(), x.data<T>(), k, values, positions);
}

}  // namespace custom_kernel

PD_REGISTER_PLUGIN_KERNEL(topk,
                          acme,
                          ALL_LAYOUT,
                          custom_kernel::TopkKernel,
                          float,
                          phi::dtype::float16) {
  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);
}
