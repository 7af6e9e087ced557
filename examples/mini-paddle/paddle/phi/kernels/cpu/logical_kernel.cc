#include "paddle/phi/core/kernel_registry.h"

namespace phi {

#define DEFINE_LOGICAL_KERNEL(Name, op)               \
  template <typename T, typename Context>             \
  void Logical##Name##Kernel(const Context& dev_ctx,  \
                             const DenseTensor& x,    \
                             const DenseTensor& y,    \
                             DenseTensor* out) {      \
    bool* result = dev_ctx.template Alloc<bool>(out); \
    for (int64_t i = 0; i < x.numel(); ++i) {         \
      result[i] = x.data<T>()[i] op y.data<T>()[i];   \
    }                                                 \
  }

DEFINE_LOGICAL_KERNEL(And, &&)
DEFINE_LOGICAL_KERNEL(Or, ||)

}  // namespace phi

#define REGISTER_LOGICAL_KERNEL(name, Name) \
  PD_REGISTER_KERNEL(                       \
      name, CPU, ALL_LAYOUT, phi::Logical##Name##Kernel, bool, int, float) {}

REGISTER_LOGICAL_KERNEL(logical_and, And)
REGISTER_LOGICAL_KERNEL(logical_or, Or)
