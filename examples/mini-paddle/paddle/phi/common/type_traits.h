#pragma once

namespace phi {
namespace dtype {

template <typename T>
struct RealPart {
  using Type = T;
};

template <typename T>
struct RealPart<phi::dtype::complex<T>> {
  using Type = T;
};

template <typename T>
using Real = typename RealPart<T>::Type;

inline DataType ToReal(DataType dtype) {
  if (dtype == DataType::COMPLEX64) return DataType::FLOAT32;
  if (dtype == DataType::COMPLEX128) return DataType::FLOAT64;
  return dtype;
}

}  // namespace dtype
}  // namespace phi
