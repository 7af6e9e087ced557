#pragma once

namespace phi {
namespace dtype {

// The type in which sums of T are kept.
template <typename T>
struct MPTypeTrait {
  using Type = T;
};

template <>
struct MPTypeTrait<phi::dtype::float16> {
  using Type = float;
};

}  // namespace dtype
}  // namespace phi
