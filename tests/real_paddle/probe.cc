// Runs every `proof_*` kernel in Paddle's registry, for each dtype and each choice of attributes.
// Prints a line per output: kernel, kernel dtype, index, and the dtypes registered, supplied by
// InferMeta ("-" without one) and produced.

#include <fstream>

#include "paddle/phi/backends/context_pool.h"
#include "paddle/phi/core/kernel_context.h"
#include "paddle/phi/core/kernel_factory.h"
#include "paddle/phi/core/meta_tensor.h"
#include "paddle/phi/core/utils/data_type.h"

namespace phi {

void ByTypeInferMeta(const MetaTensor&, bool, DataType, MetaTensor*, MetaTensor*);
void ByCodeInferMeta(const MetaTensor&, bool, int, MetaTensor*, MetaTensor*);
void ByFlagInferMeta(const MetaTensor&, bool, MetaTensor*, MetaTensor*);
void ByHalfInferMeta(const MetaTensor&, bool, MetaTensor*, MetaTensor*);

namespace {

struct Attributes {
  bool flag;
  DataType dtype;
};

bool InferMeta(const std::string& name, const MetaTensor& x, Attributes given, MetaTensor* index) {
  DenseTensor first;
  MetaTensor out(&first);
  if (name == "proof_by_type") {
    ByTypeInferMeta(x, given.flag, given.dtype, &out, index);
  } else if (name == "proof_by_code") {
    ByCodeInferMeta(x, given.flag, TransToProtoVarType(given.dtype), &out, index);
  } else if (name == "proof_by_flag") {
    ByFlagInferMeta(x, given.flag, &out, index);
  } else if (name == "proof_by_half") {
    ByHalfInferMeta(x, given.flag, &out, index);
  } else {
    return false;
  }
  return true;
}

std::string Spell(DataType dtype) {
  return dtype == DataType::UNDEFINED ? "UNDEFINED" : DataTypeToString(dtype);
}

std::string Supplied(const std::string& name, DenseTensor* x, Attributes given) {
  DenseTensor second;
  second.set_type(DataType::UNDEFINED);
  MetaTensor index(&second);
  InferMeta(name, MetaTensor(x), given, nullptr);  // An absent output must not crash it.
  return InferMeta(name, MetaTensor(x), given, &index) ? Spell(second.dtype()) : "-";
}

void Run(const std::string& name,
         DataType dtype,
         const Kernel& kernel,
         Attributes given,
         std::ostream& report) {
  DeviceContext* device = DeviceContextPool::Instance().Get(CPUPlace());
  DenseTensor x;
  x.Resize({2});
  device->Alloc(&x, dtype);

  KernelContext context(device);
  context.EmplaceBackInput(&x);
  for (const auto& attribute : kernel.args_def().attribute_defs()) {
    if (attribute.type_index == AttributeType::BOOL) {
      context.EmplaceBackAttr(given.flag);
    } else if (attribute.type_index == AttributeType::DATA_TYPE) {
      context.EmplaceBackAttr(given.dtype);
    } else {
      context.EmplaceBackAttr(TransToProtoVarType(given.dtype));
    }
  }
  const auto& definitions = kernel.args_def().output_defs();
  std::vector<DenseTensor> outputs(definitions.size());
  for (auto& output : outputs) context.EmplaceBackOutput(&output);
  kernel(&context);

  for (size_t i = 0; i < outputs.size(); ++i) {
    report << name << ' ' << Spell(dtype) << ' ' << i << ' ' << Spell(definitions[i].dtype) << ' '
           << (i == 1 ? Supplied(name, &x, given) : "-") << ' ' << Spell(outputs[i].dtype())
           << '\n';
  }
}

}  // namespace
}  // namespace phi

extern "C" void probe(const char* path) {
  std::ofstream report(path);
  for (const auto& [name, kernels] : phi::KernelFactory::Instance().kernels()) {
    if (name.rfind("proof_", 0) != 0) continue;
    for (const auto& [key, kernel] : kernels) {
      for (bool flag : {false, true}) {
        for (auto dtype : {phi::DataType::INT32, phi::DataType::INT64}) {
          phi::Run(name, key.dtype(), kernel, {flag, dtype}, report);
        }
      }
    }
  }
}
