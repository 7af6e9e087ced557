#pragma once

namespace phi {
namespace funcs {

template <typename T, typename Context>
void SelectLargest(const Context& dev_ctx,
                   const DenseTensor& x,
                   int k,
                   bool keep_order,
                   DenseTensor* values,
                   DenseTensor* positions) {
  T* value_data = dev_ctx.template Alloc<T>(values);
  int64_t* position_data = dev_ctx.template Alloc<int64_t>(positions);
  PartitionLargest(x.data<T>(), x.numel(), k, value_data, position_data);
  if (keep_order) {
    SortPairs(value_data, position_data, k);
  }
}

}  // namespace funcs
}  // namespace phi
