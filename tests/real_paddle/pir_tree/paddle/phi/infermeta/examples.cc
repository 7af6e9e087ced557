// Each knows just enough of shapes for the programs of pir_programs.py.

#include "paddle/phi/infermeta/examples.h"

namespace phi {

void AccuracyInferMeta(const MetaTensor& out,
                       const MetaTensor& indices,
                       const MetaTensor& label,
                       MetaTensor* accuracy,
                       MetaTensor* correct,
                       MetaTensor* total,
                       MetaConfig config) {
  for (MetaTensor* scalar : {accuracy, correct, total}) {
    scalar->set_dims(common::make_ddim({}));
  }
  accuracy->set_dtype(DataType::FLOAT32);
  correct->set_dtype(out.dtype());
  total->set_dtype(DataType::INT32);
}

void BincountInferMeta(const MetaTensor& x,
                       const MetaTensor& weights,
                       const Scalar& minlength,
                       MetaTensor* out) {
  out->set_dims(common::make_ddim({-1}));
  if (weights) {
    out->set_dtype(weights.dtype());
  } else {
    out->set_dtype(x.dtype());
  }
}

void CompareAllInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  out->set_dims(common::make_ddim({}));
}

void EighInferMeta(const MetaTensor& x, const std::string& uplo, MetaTensor* w, MetaTensor* v) {
  w->set_dims(common::make_ddim({x.dims()[0]}));
  w->set_dtype(DataType::FLOAT32);
  v->share_meta(x);
}

void OverlapAddInferMeta(const MetaTensor& x,
                         int hop_length,
                         int axis,
                         MetaTensor* out,
                         MetaConfig config) {
  out->set_dims(common::make_ddim({(x.dims()[1] - 1) * hop_length + x.dims()[0]}));
}

void RealAndImagInferMeta(const MetaTensor& x, MetaTensor* out) {
  out->share_meta(x);
}

void ReduceInferMeta(const MetaTensor& x,
                     const std::vector<int64_t>& axis,
                     bool keep_dim,
                     MetaTensor* out) {
  out->set_dims(common::make_ddim({}));
  out->set_dtype(x.dtype());
}

void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out) {
  out->share_meta(x);
}

void UniqueRawInferMeta(const MetaTensor& x,
                        bool return_index,
                        bool return_inverse,
                        bool return_counts,
                        const std::vector<int>& axis,
                        DataType dtype,
                        bool is_sorted,
                        MetaTensor* out,
                        MetaTensor* indices,
                        MetaTensor* index,
                        MetaTensor* counts) {
  for (MetaTensor* each : {out, indices, index, counts}) {
    if (each) {
      each->set_dims(common::make_ddim({-1}));
    }
  }
  if (!return_index && !return_inverse && !return_counts) {
    return;
  }
  out->share_lod(x);
}

}  // namespace phi
