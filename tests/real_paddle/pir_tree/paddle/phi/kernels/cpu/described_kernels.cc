// The dtypes that the wheel's kernels of these names produce. This file is never compiled.

#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T, typename Context>
void KeepKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  ctx.template Alloc<T>(out);
}

template <typename T, typename Context>
void ToFloatKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  using Result = std::conditional_t<std::is_integral<T>::value, float, T>;
  ctx.template Alloc<Result>(out);
  x.data<T>();
}

template <typename T, typename Context>
void AngleKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  ctx.Alloc(out, phi::dtype::ToReal(x.dtype()));
}

template <typename T, typename Context>
void AllKernel(const Context& ctx, const DenseTensor& x, const std::vector<int64_t>& axis,
               bool keep_dim, DenseTensor* out) {
  ctx.template Alloc<bool>(out);
}

template <typename T, typename Context>
void AmaxKernel(const Context& ctx, const DenseTensor& x, const std::vector<int64_t>& axis,
                bool keep_dim, DenseTensor* out) {
  ctx.template Alloc<T>(out);
}

template <typename T, typename Context>
void EqualAllKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                    DenseTensor* out) {
  ctx.template Alloc<bool>(out);
}

template <typename T, typename Context>
void OverlapAddKernel(const Context& ctx, const DenseTensor& x, int hop_length, int axis,
                      DenseTensor* out) {
  ctx.template Alloc<T>(out);
}

template <typename T, typename Context>
void AccuracyKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& indices,
                    const DenseTensor& label, DenseTensor* accuracy, DenseTensor* correct,
                    DenseTensor* total) {
  ctx.template Alloc<float>(accuracy);
  ctx.template Alloc<int>(correct);
  ctx.template Alloc<int>(total);
}

template <typename T, typename Context>
void BincountKernel(const Context& ctx, const DenseTensor& x,
                    const paddle::optional<DenseTensor>& weights, const Scalar& minlength,
                    DenseTensor* out) {
  if (!weights) {
    ctx.template Alloc<int64_t>(out);
  } else if (weights->dtype() == DataType::FLOAT32) {
    ctx.template Alloc<float>(out);
  } else {
    ctx.template Alloc<double>(out);
  }
}

template <typename T, typename Context>
void UniqueKernel(const Context& ctx, const DenseTensor& x, bool return_index, bool return_inverse,
                  bool return_counts, const std::vector<int>& axis, DataType dtype, bool is_sorted,
                  DenseTensor* out, DenseTensor* indices, DenseTensor* index, DenseTensor* counts) {
  ctx.template Alloc<T>(out);
  ctx.Alloc(indices, dtype);
  ctx.Alloc(index, dtype);
  ctx.Alloc(counts, dtype);
}

}  // namespace phi

PD_REGISTER_KERNEL(sin, CPU, ALL_LAYOUT, phi::KeepKernel, float, double) {}
PD_REGISTER_KERNEL(log2, CPU, ALL_LAYOUT, phi::ToFloatKernel, float, double, int, int64_t) {}
PD_REGISTER_KERNEL(angle, CPU, ALL_LAYOUT, phi::AngleKernel, double, phi::dtype::complex<float>) {}
PD_REGISTER_KERNEL(all, CPU, ALL_LAYOUT, phi::AllKernel, float, int, bool) {}
PD_REGISTER_KERNEL(amax, CPU, ALL_LAYOUT, phi::AmaxKernel, float, int) {}
PD_REGISTER_KERNEL(equal_all, CPU, ALL_LAYOUT, phi::EqualAllKernel, float, int) {}
PD_REGISTER_KERNEL(overlap_add, CPU, ALL_LAYOUT, phi::OverlapAddKernel, float, double) {}
PD_REGISTER_KERNEL(accuracy, CPU, ALL_LAYOUT, phi::AccuracyKernel, float, double) {}
PD_REGISTER_KERNEL(bincount, CPU, ALL_LAYOUT, phi::BincountKernel, float, double, int, int64_t) {}
PD_REGISTER_KERNEL(unique, CPU, ALL_LAYOUT, phi::UniqueKernel, float, double) {}
