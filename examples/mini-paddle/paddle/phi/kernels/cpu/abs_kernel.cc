#include "paddle/phi/common/type_traits.h"
#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void AbsKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  auto* result = dev_ctx.template Alloc<phi::dtype::Real<T>>(out);
  for (int64_t i = 0; i < x.numel(); ++i) {
    result[i] = std::abs(x.data<T>()[i]);
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(abs,
                   CPU,
                   ALL_LAYOUT,
                   phi::AbsKernel,
                   float,
                   phi::dtype::complex<float>,
                   phi::dtype::complex<double>) {}
