// Changes the registry of a running Paddle as an `UNDEFINED` line would.

#include "paddle/phi/core/kernel_factory.h"

extern "C" void set_undefined(const char* name, size_t index) {
  for (auto& [key, kernel] : phi::KernelFactory::Instance().kernels()[name]) {
    if (index < kernel.args_def().output_defs().size()) {
      kernel.OutputAt(index).SetDataType(phi::DataType::UNDEFINED);
    }
  }
}
