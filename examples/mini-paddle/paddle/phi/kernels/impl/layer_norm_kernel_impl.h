#pragma once

#include "paddle/phi/common/amp_type_traits.h"

namespace phi {

template <typename T, typename Context>
void LayerNormKernel(const Context& dev_ctx,
                     const DenseTensor& x,
                     DenseTensor* out,
                     DenseTensor* mean) {
  using SumT = typename phi::dtype::MPTypeTrait<T>::Type;
  T* out_data = dev_ctx.template Alloc<T>(out);
  SumT* mean_data = dev_ctx.template Alloc<SumT>(mean);
  NormalizeRows(x.data<T>(), x.numel(), out_data, mean_data);
}

}  // namespace phi
