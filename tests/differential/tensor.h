// As much of Paddle as generated kernels use. A tensor is only its dtype.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#define PADDLE_THROW(...) throw std::runtime_error("thrown")
#define PADDLE_ENFORCE_EQ(a, b, ...) \
  do {                               \
    if ((a) != (b)) PADDLE_THROW();  \
  } while (0)

#define EACH_DTYPE(_)          \
  _(bool, BOOL, "bool")        \
  _(uint8_t, UINT8, "uint8")   \
  _(int8_t, INT8, "int8")      \
  _(uint16_t, UINT16, "uint16") \
  _(int16_t, INT16, "int16")   \
  _(uint32_t, UINT32, "uint32") \
  _(int32_t, INT32, "int32")   \
  _(uint64_t, UINT64, "uint64") \
  _(int64_t, INT64, "int64")   \
  _(float, FLOAT32, "float32") \
  _(double, FLOAT64, "float64")

namespace phi {

#define MEMBER(type, member, name) member,
enum class DataType { UNDEFINED, EACH_DTYPE(MEMBER) };

#define NAME(type, member, name) name,
inline const char* const kNames[] = {"undefined", EACH_DTYPE(NAME)};

template <typename T>
struct CppTypeToDataType;
#define TRAIT(type, member, name)                                   \
  template <>                                                       \
  struct CppTypeToDataType<type> {                                  \
    static constexpr DataType Type() { return DataType::member; }   \
  };
EACH_DTYPE(TRAIT)

struct DDim {};
struct Place {};

struct DenseTensorMeta {
  DenseTensorMeta() = default;
  DenseTensorMeta(DataType dtype, const DDim&) : dtype(dtype) {}
  DataType dtype = DataType::UNDEFINED;
};

class DenseTensor {
 public:
  DataType dtype() const { return meta_.dtype; }
  DDim dims() const { return {}; }
  int64_t numel() const { return 1; }
  const DenseTensorMeta& meta() const { return meta_; }
  void set_meta(const DenseTensorMeta& meta) { meta_ = meta; }
  void set_type(DataType dtype) { meta_.dtype = dtype; }
  DenseTensor& Resize(const DDim&) { return *this; }
  DenseTensor& ShareDataWith(const DenseTensor& other) { return *this = other; }
  DenseTensor Slice(int64_t, int64_t) const { return *this; }

 private:
  friend struct DenseTensorUtils;
  DenseTensorMeta meta_;
};

struct DenseTensorUtils {
  static DenseTensorMeta* GetMutableMeta(DenseTensor* tensor) { return &tensor->meta_; }
};

class MetaTensor {
 public:
  MetaTensor(DenseTensor* tensor) : tensor_(tensor) {}
  DataType dtype() const { return tensor_->dtype(); }
  void set_dtype(DataType dtype) { tensor_->set_type(dtype); }

 private:
  DenseTensor* tensor_;
};

struct CPUContext {
  template <typename T>
  T* Alloc(DenseTensor* tensor) const {
    static T storage;
    tensor->set_type(CppTypeToDataType<T>::Type());
    return &storage;
  }
  void Alloc(DenseTensor* tensor, DataType dtype) const { tensor->set_type(dtype); }
  Place GetPlace() const { return {}; }
};

inline void Copy(const CPUContext&, const DenseTensor& from, Place, bool, DenseTensor* to) {
  *to = from;
}

using Kernel = void(const CPUContext&, const DenseTensor&, bool, int, DenseTensor*, DenseTensor*);

// Prints a line for each choice of attributes with which the kernel doesn't throw.
inline void RunEveryPath(int number, Kernel* kernel, DataType dtype) {
  for (bool flag : {false, true}) {
    for (int n = 0; n < 4; ++n) {
      DenseTensor x, out, aux;
      x.set_type(dtype);
      try {
        kernel(CPUContext(), x, flag, n, &out, &aux);
      } catch (const std::exception&) {
        continue;
      }
      auto name = [](const DenseTensor& each) { return kNames[static_cast<int>(each.dtype())]; };
      std::printf("%d %s %s %s\n", number, name(x), name(out), name(aux));
    }
  }
}

}  // namespace phi
