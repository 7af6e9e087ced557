#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/kernels/funcs/select_largest.h"

namespace phi {

template <typename T, typename Context>
void TopkKernel(const Context& dev_ctx,
                const DenseTensor& x,
                int k,
                bool sorted,
                DenseTensor* out,
                DenseTensor* indices) {
  funcs::SelectLargest<T>(dev_ctx, x, k, sorted, out, indices);
}

}  // namespace phi

PD_REGISTER_KERNEL(topk, CPU, ALL_LAYOUT, phi::TopkKernel, float, double) {}
