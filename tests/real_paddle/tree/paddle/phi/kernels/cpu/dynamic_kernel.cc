// Kernels whose second output has a dtype that an attribute decides.

#include "paddle/phi/backends/cpu/cpu_context.h"
#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/core/utils/data_type.h"

namespace phi {

template <typename Context>
struct ReserveIndex {
  const Context& dev_ctx;
  DenseTensor* index;

  ReserveIndex(const Context& context, DenseTensor* tensor) : dev_ctx(context), index(tensor) {}

  template <typename IndexT>
  void apply() const {
    index->Resize({1});
    dev_ctx.template Alloc<IndexT>(index);
  }
};

template <typename T, typename Context>
void ByTypeKernel(const Context& dev_ctx,
                  const DenseTensor& x,
                  bool flag,
                  DataType dtype,
                  DenseTensor* out,
                  DenseTensor* index) {
  out->Resize(x.dims());
  dev_ctx.template Alloc<T>(out);
  phi::VisitDataTypeTiny(dtype, ReserveIndex<Context>(dev_ctx, index));
}

template <typename T, typename Context>
void ByCodeKernel(const Context& dev_ctx,
                  const DenseTensor& x,
                  bool flag,
                  int code,
                  DenseTensor* out,
                  DenseTensor* index) {
  ByTypeKernel<T, Context>(dev_ctx, x, flag, phi::TransToPhiDataType(code), out, index);
}

template <typename T, typename Context>
void ByFlagKernel(
    const Context& dev_ctx, const DenseTensor& x, bool flag, DenseTensor* out, DenseTensor* index) {
  out->Resize(x.dims());
  index->Resize({1});
  dev_ctx.template Alloc<T>(out);
  if (flag) {
    dev_ctx.template Alloc<int>(index);
  } else {
    dev_ctx.template Alloc<int64_t>(index);
  }
}

template <typename T, typename Context>
void ByHalfKernel(
    const Context& dev_ctx, const DenseTensor& x, bool flag, DenseTensor* out, DenseTensor* master) {
  out->Resize(x.dims());
  master->Resize({1});
  dev_ctx.template Alloc<T>(out);
  if (flag && std::is_same<T, phi::dtype::float16>::value) {
    dev_ctx.template Alloc<float>(master);
  } else {
    dev_ctx.template Alloc<T>(master);
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(proof_by_type, CPU, ALL_LAYOUT, phi::ByTypeKernel, float, double) {}

PD_REGISTER_KERNEL(proof_by_code, CPU, ALL_LAYOUT, phi::ByCodeKernel, float, double) {}

PD_REGISTER_KERNEL(proof_by_flag, CPU, ALL_LAYOUT, phi::ByFlagKernel, float, double) {}

PD_REGISTER_KERNEL(
    proof_by_half, CPU, ALL_LAYOUT, phi::ByHalfKernel, float, double, phi::dtype::float16) {}
