#include "paddle/phi/common/amp_type_traits.h"
#include "paddle/phi/extension.h"

namespace custom_kernel {

template <typename T, typename Context>
void LayerNormKernel(const Context& dev_ctx,
                     const phi::DenseTensor& x,
                     phi::DenseTensor* out,
                     phi::DenseTensor* mean) {
  using SumT = typename phi::dtype::MPTypeTrait<T>::Type;
  T* out_data = dev_ctx.template Alloc<T>(out);
  SumT* mean_data = dev_ctx.template Alloc<SumT>(mean);
  acmeLayerNorm(dev_ctx.stream(), x.data<T>(), out_data, mean_data);
}

}  // namespace custom_kernel

PD_REGISTER_PLUGIN_KERNEL(layer_norm,
                          acme,
                          ALL_LAYOUT,
                          custom_kernel::LayerNormKernel,
                          float,
                          phi::dtype::float16) {}
