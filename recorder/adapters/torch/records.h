// PyTorch's RecordFunction, which its dispatcher and its autograd engine open around each operator and node.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "recorder/adapters/torch/tensors.h"

namespace graphlint::recorder::torch {

struct Record;

// An IValue. The tags that are named have had these numbers in every version.
struct Value {
  enum class Tag : std::uint32_t { kNone = 0, kTensor = 1, kStorage = 2, kDouble = 3, kInteger = 5 };
  std::uint64_t payload;
  Tag tag;

  [[nodiscard]] const TensorImpl* tensor() const;      // null if it is none
  [[nodiscard]] std::span<const Value> items() const;  // empty if it is no list
};

struct RecordCallbacks {
  void (*on_operator)(const Record& record);
  void (*on_backward_node)(const Record& record);
  void (*on_end)(const Record& record);
};

// False if this version's records are not recognised. The rest may be used only if it has succeeded.
bool subscribe_to_records(RecordCallbacks callbacks);

// Without a subscriber the dispatcher opens no records, which is faster.
void set_subscription_active(bool is_active);

const char* name_of(const Record& record);
std::int64_t sequence_number_of(const Record& record);    // of the autograd node that it makes or runs; else negative
std::span<const Value> inputs_of(const Record& record);   // only when it begins
std::span<const Value> outputs_of(const Record& record);  // only when it ends
std::string schema_of(const Record& record);              // empty if it is no operator

}  // namespace graphlint::recorder::torch
