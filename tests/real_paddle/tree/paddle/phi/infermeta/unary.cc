// None of these gives `index` a dtype on every path.

#include "paddle/phi/core/meta_tensor.h"

namespace phi {

void ByTypeInferMeta(
    const MetaTensor& x, bool flag, DataType dtype, MetaTensor* out, MetaTensor* index) {
  out->share_meta(x);
  if (flag) {
    return;
  }
  if (index) {
    index->set_dtype(dtype);
  }
}

void ByCodeInferMeta(const MetaTensor& x, bool flag, int code, MetaTensor* out, MetaTensor* index) {
  out->share_meta(x);
}

void ByFlagInferMeta(const MetaTensor& x, bool narrow, MetaTensor* out, MetaTensor* index) {
  out->share_meta(x);
}

void ByHalfInferMeta(const MetaTensor& x, bool widen, MetaTensor* out, MetaTensor* index) {
  out->share_meta(x);
}

}  // namespace phi
