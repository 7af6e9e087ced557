#pragma once

namespace phi {

// Calls visitor.apply<X>() for the index type X that `type` names.
template <typename Visitor>
void VisitDataTypeTiny(DataType type, Visitor visitor) {
  if (type == DataType::INT32) {
    visitor.template apply<int>();
  } else if (type == DataType::INT64) {
    visitor.template apply<int64_t>();
  } else {
    PADDLE_THROW(phi::errors::InvalidArgument("An index is int32 or int64."));
  }
}

}  // namespace phi
