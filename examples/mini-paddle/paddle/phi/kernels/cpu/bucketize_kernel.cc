#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void BucketizeKernel(const Context& dev_ctx,
                     const DenseTensor& x,
                     const DenseTensor& edges,
                     bool out_int32,
                     DenseTensor* out) {
  if (out_int32) {
    Search(x.data<T>(), edges.data<T>(), dev_ctx.template Alloc<int>(out));
  } else {
    Search(x.data<T>(), edges.data<T>(), dev_ctx.template Alloc<int64_t>(out));
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(bucketize, CPU, ALL_LAYOUT, phi::BucketizeKernel, float) {
  kernel->OutputAt(0).SetDataType(phi::DataType::UNDEFINED);
}
