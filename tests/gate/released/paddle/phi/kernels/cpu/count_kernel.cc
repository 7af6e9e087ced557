namespace phi {

template <typename T, typename Context>
void CountKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  // autoreg: ignore(outside any block)
  dev_ctx.template Alloc<int64_t>(out);
}

template <typename T, typename Context>
void LostKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  Mystery(out);
}

}  // namespace phi

#ifdef PADDLE_WITH_HIP
PD_REGISTER_KERNEL(absent, CPU, ALL_LAYOUT, phi::CountKernel, float) {}
#else
PD_REGISTER_KERNEL(absent, CPU, ALL_LAYOUT, phi::CountKernel, float, double) {}
#endif

PD_REGISTER_KERNEL(narrow, CPU, ALL_LAYOUT, phi::CountKernel, float, double) {
  if (kernel_key.dtype() == phi::DataType::FLOAT32) {
    kernel->OutputAt(0).SetDataType(phi::DataType::INT32);
  }
}

PD_REGISTER_KERNEL(surplus, CPU, ALL_LAYOUT, phi::CountKernel, int64_t) {
  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);
}

PD_REGISTER_KERNEL(vague, CPU, ALL_LAYOUT, phi::CountKernel, float) {
  kernel->OutputAt(0).SetDataType(phi::DataType::UNDEFINED);
}

PD_REGISTER_KERNEL(lost, CPU, ALL_LAYOUT, phi::LostKernel, float) {}

PD_REGISTER_KERNEL(excused, CPU, ALL_LAYOUT, phi::CountKernel, float) {
  // autoreg: ignore(the executor never allocates it)
}

PD_REGISTER_KERNEL(right, CPU, ALL_LAYOUT, phi::CountKernel, float) {
  kernel->OutputAt(0).SetDataType(phi::DataType::INT64);
}
