namespace phi {

void TopKInferMeta(const MetaTensor& x,
                   int k,
                   bool sorted,
                   MetaTensor* out,
                   MetaTensor* indices) {
  out->set_dims(make_ddim({k}));
  out->set_dtype(x.dtype());
  indices->set_dims(make_ddim({k}));
  indices->set_dtype(DataType::INT64);
}

void UniqueInferMeta(const MetaTensor& x,
                     DataType dtype,
                     MetaTensor* out,
                     MetaTensor* counts) {
  out->set_dims(make_ddim({-1}));
  out->set_dtype(x.dtype());
  counts->set_dims(make_ddim({-1}));
}

}  // namespace phi
