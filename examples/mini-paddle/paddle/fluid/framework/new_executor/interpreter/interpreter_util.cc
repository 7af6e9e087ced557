#include <set>
#include <string>

namespace paddle {
namespace framework {
namespace interpreter {

// Static build stays off for programs that hold one of these operators.
static std::set<std::string> OpsNeedSetOutputDtypeWhenRegisterPhiKernel = {
    "abs",
    "all_close",
    "layer_norm",
    "logical_and",
    "logical_or",
    "top_k",
    "unique",
    "warp_rows"};

bool CanBuildStatically(const std::string& op_type) {
  return OpsNeedSetOutputDtypeWhenRegisterPhiKernel.count(op_type) == 0;
}

}  // namespace interpreter
}  // namespace framework
}  // namespace paddle
