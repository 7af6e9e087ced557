#include "paddle/phi/infermeta/binary.h"

namespace phi {

void BucketizeInferMeta(const MetaTensor& x,
                        const MetaTensor& edges,
                        bool out_int32,
                        MetaTensor* out) {
  PADDLE_ENFORCE_EQ(
      edges.dims().size(), 1, errors::InvalidArgument("edges must be 1-D."));
  out->set_dims(x.dims());
  out->share_lod(x);
  out->set_dtype(out_int32 ? DataType::INT32 : DataType::INT64);
}

}  // namespace phi
