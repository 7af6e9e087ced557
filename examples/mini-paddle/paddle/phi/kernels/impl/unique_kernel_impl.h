#pragma once

#include "paddle/phi/core/utils/data_type.h"

namespace phi {

template <typename Context, typename T>
struct UniqueFunctor {
  UniqueFunctor(const Context& dev_ctx,
                const DenseTensor& x,
                DenseTensor* out,
                DenseTensor* counts)
      : dev_ctx_(dev_ctx), x_(x), out_(out), counts_(counts) {}

  template <typename IndexT>
  void apply() const {
    T* values = dev_ctx_.template Alloc<T>(out_);
    IndexT* counts = dev_ctx_.template Alloc<IndexT>(counts_);
    CountRuns(x_.data<T>(), x_.numel(), values, counts);
  }

  const Context& dev_ctx_;
  const DenseTensor& x_;
  DenseTensor* out_;
  DenseTensor* counts_;
};

template <typename T, typename Context>
void UniqueKernel(const Context& dev_ctx,
                  const DenseTensor& x,
                  DataType dtype,
                  DenseTensor* out,
                  DenseTensor* counts) {
  VisitDataTypeTiny(dtype, UniqueFunctor<Context, T>(dev_ctx, x, out, counts));
}

}  // namespace phi
