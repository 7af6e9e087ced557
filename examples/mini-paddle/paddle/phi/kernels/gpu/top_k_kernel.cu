#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void TopkKernel(const Context& dev_ctx,
                const DenseTensor& x,
                int k,
                bool sorted,
                DenseTensor* out,
                DenseTensor* indices) {
  T* values = dev_ctx.template Alloc<T>(out);
  int64_t* positions = dev_ctx.template Alloc<int64_t>(indices);
  RadixSelect<T>
      <<<1, 256, 0, dev_ctx.stream()>>>(x.data<T>(), k, values, positions);
  // Up to a warp of results comes out in order anyway.
  if (k > 32) {
    if (sorted) {
      SortPairs<T><<<1, 256, 0, dev_ctx.stream()>>>(values, positions, k);
    }
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(topk,
                   GPU,
                   ALL_LAYOUT,
                   phi::TopkKernel,
                   float,
                   double,
                   phi::dtype::float16) {}
