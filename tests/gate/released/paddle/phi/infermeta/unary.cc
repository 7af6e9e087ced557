namespace phi {

void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out) {
  out->set_dtype(x.dtype());
}

}  // namespace phi
