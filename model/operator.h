// A framework's operators, and the part of the user's model that some work belongs to.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/layout.h"

namespace graphlint::model {

struct Framework;

struct Operator {
  std::string name, overload;  // "aten::mm", "out"
  std::vector<events::Declaration> arguments;

  // Set if it is a framework's own. It then touches its tensors as declared, and has no others up its sleeve.
  const Framework* framework = nullptr;
  bool keeps_items = false;  // it changes only the shape or the flags of what it writes
  bool is_copy = false;      // of each tensor that it reads to one that it writes, in order
  bool has_shape_from_data = false;
  std::vector<std::uint32_t> generator_arguments{};  // its random state, which the framework advances in a replay too
  bool returns_generator_state = false;              // as integers, which nothing writes unless it draws
  bool finds_overflow = false;  // in gradients that were scaled on purpose, so that the step can be skipped
};

struct Tensor {
  Address address = 0;
  const Layout* layout = nullptr;
  std::uint32_t argument = 0;  // an index into its operator's arguments
};

struct OperatorCall {
  const Operator* op = nullptr;
  std::uint64_t number = 0;             // unique in its process
  std::vector<Tensor> tensors;          // in the order of the arguments
  std::vector<events::Number> numbers;  // likewise
  bool is_complete = false;             // it has no other memory but what it allocates, and workspaces
  const Stack* forward = nullptr;       // of the call whose gradient it computes, if that was recorded
};

// What the user calls the place of some work. Any part may be null. Equal ones are one object.
struct Scope {
  const Operator* op = nullptr;
  const std::string* model = nullptr;   // "LlamaModel"
  const std::string* module = nullptr;  // "layers.7.down"; null in the model's own code
  const std::string* range = nullptr;   // the open NVTX ranges, joined by '/'

  auto operator<=>(const Scope&) const = default;
};

// Null for work that has no scope, or is part of no operator.
inline const Operator* operator_in(const Scope* scope) { return scope != nullptr ? scope->op : nullptr; }

}  // namespace graphlint::model
