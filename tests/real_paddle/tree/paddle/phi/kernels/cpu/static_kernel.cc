// Kernels whose output dtypes follow from the kernel's own. Each block is wrong or incomplete.

#include "paddle/phi/backends/cpu/cpu_context.h"
#include "paddle/phi/core/kernel_registry.h"

namespace phi {

template <typename T>
struct Widened {
  using Type = T;
};

template <>
struct Widened<phi::dtype::float16> {
  using Type = float;
};

template <>
struct Widened<phi::dtype::bfloat16> {
  using Type = float;
};

template <typename T>
struct PartOf {
  using Type = T;
};

template <typename T>
struct PartOf<phi::dtype::complex<T>> {
  using Type = T;
};

template <typename X, typename Context>
void Reserve(const Context& dev_ctx, const DenseTensor& like, DenseTensor* out) {
  out->Resize(like.dims());
  dev_ctx.template Alloc<X>(out);
}

template <typename T, typename Context>
void PlainKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  Reserve<T>(dev_ctx, x, out);
}

template <typename T, typename Context>
void RankKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* rank) {
  Reserve<T>(dev_ctx, x, out);
  Reserve<int64_t>(dev_ctx, x, rank);
}

template <typename T, typename Context>
void PartKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* part) {
  Reserve<T>(dev_ctx, x, out);
  Reserve<typename PartOf<T>::Type>(dev_ctx, x, part);
}

template <typename T, typename Context>
void PairKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* pair, DenseTensor* out) {
  Reserve<phi::dtype::complex<typename PartOf<T>::Type>>(dev_ctx, x, pair);
  Reserve<T>(dev_ctx, x, out);
}

template <typename T, typename Context>
void MeanKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* mean) {
  Reserve<T>(dev_ctx, x, out);
  Reserve<typename Widened<T>::Type>(dev_ctx, x, mean);
}

template <typename T, typename Context>
void TotalKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* total) {
  if (std::is_same<T, bool>::value || std::is_same<T, int>::value) {
    Reserve<int64_t>(dev_ctx, x, total);
  } else {
    Reserve<typename Widened<T>::Type>(dev_ctx, x, total);
  }
}

template <typename T, typename Context>
void MaskKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* mask) {
  Reserve<bool>(dev_ctx, x, mask);
}

// A registration instantiates its function, so no two can share one.
#define DEFINE_COPY(Copy, Original)                                                         \
  template <typename T, typename Context>                                                   \
  void Copy(const Context& dev_ctx, const DenseTensor& x, DenseTensor* a, DenseTensor* b) { \
    Original<T, Context>(dev_ctx, x, a, b);                                                 \
  }

DEFINE_COPY(CorrectedKernel, RankKernel)
DEFINE_COPY(OddKernel, RankKernel)
DEFINE_COPY(StaleKernel, MeanKernel)
DEFINE_COPY(OverbroadKernel, MeanKernel)
DEFINE_COPY(VariantKernel, RankKernel)
DEFINE_COPY(OtherVariantKernel, MeanKernel)

template <typename T, typename Context>
void TwinKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* mask) {
  MaskKernel<T, Context>(dev_ctx, x, mask);
}

}  // namespace phi

PD_REGISTER_KERNEL(proof_plain, CPU, ALL_LAYOUT, phi::PlainKernel, float, double) {}

PD_REGISTER_KERNEL(proof_constant, CPU, ALL_LAYOUT, phi::RankKernel, float, double) {}

PD_REGISTER_KERNEL(proof_corrected, CPU, ALL_LAYOUT, phi::CorrectedKernel, float, double) {
  kernel->OutputAt(1).SetDataType(phi::DataType::INT32);
}

PD_REGISTER_KERNEL(proof_to_real,
                   CPU,
                   ALL_LAYOUT,
                   phi::PartKernel,
                   float,
                   phi::dtype::complex<float>,
                   phi::dtype::complex<double>) {}

PD_REGISTER_KERNEL(
    proof_to_complex, CPU, ALL_LAYOUT, phi::PairKernel, float, double, phi::dtype::complex<float>) {
}

PD_REGISTER_KERNEL(proof_guard,
                   CPU,
                   ALL_LAYOUT,
                   phi::MeanKernel,
                   float,
                   double,
                   phi::dtype::float16,
                   phi::dtype::bfloat16) {}

PD_REGISTER_KERNEL(proof_stale_guard,
                   CPU,
                   ALL_LAYOUT,
                   phi::StaleKernel,
                   float,
                   double,
                   phi::dtype::float16,
                   phi::dtype::bfloat16) {
  if (kernel_key.dtype() == phi::DataType::FLOAT16) {
    kernel->OutputAt(1).SetDataType(phi::DataType::FLOAT32);
  }
}

PD_REGISTER_KERNEL(
    proof_two_guards, CPU, ALL_LAYOUT, phi::TotalKernel, bool, int, double, phi::dtype::float16) {}

PD_REGISTER_KERNEL(
    proof_overbroad, CPU, ALL_LAYOUT, phi::OverbroadKernel, float, double, phi::dtype::float16) {
  kernel->OutputAt(1).SetDataType(phi::DataType::FLOAT32);
}

#ifdef PROOF_OTHER_BUILD
PD_REGISTER_KERNEL(proof_variant, CPU, ALL_LAYOUT, phi::OtherVariantKernel, float, double) {
#else
PD_REGISTER_KERNEL(proof_variant, CPU, ALL_LAYOUT, phi::VariantKernel, float, double) {
#endif
}

#define REGISTER_TEST(name, function) \
  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::function, float, int) {}

REGISTER_TEST(proof_wrapped, MaskKernel)
REGISTER_TEST(proof_wrapped_twin, TwinKernel)
REGISTER_TEST(proof_wrapped_odd, OddKernel)
