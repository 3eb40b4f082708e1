// Reads tensors from their fields. PyTorch's accessors would throw, warn or call Python for the unusual ones.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "trace/events/types.h"

namespace graphlint::recorder::torch {

struct TensorImpl;

struct TensorFacts {
  enum class Kind : std::uint8_t {
    kNothing,  // undefined, empty, or on no real device
    kOpaque,   // sparse, nested, quantised or a wrapper
    kHost,
    kDevice,
  };
  Kind kind = Kind::kNothing;
  bool is_whole = false;
  std::uint16_t type = 0;  // a ScalarType
  events::Address address = 0;
  std::span<const std::int64_t> sizes{}, strides{};

  [[nodiscard]] bool has_memory() const { return kind >= Kind::kHost; }
};

// Finds the fields in sample tensors. The rest may be used only if it has succeeded.
bool learn_tensor_fields();

// Its spans last as long as the tensor keeps its shape.
TensorFacts read_tensor(const TensorImpl* tensor);

// Of a host tensor with no dimensions, which is how an operator gets a Python number.
std::optional<events::Number> number_in(const TensorFacts& tensor, std::uint32_t argument);

// In bytes, from its first item to the end of its last.
std::uint64_t span_of(const TensorFacts& tensor);

// Defines its layout if that is new.
events::Tensor event_of(const TensorFacts& tensor, std::uint32_t argument);

}  // namespace graphlint::recorder::torch
