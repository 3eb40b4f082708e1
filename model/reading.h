// What the values probe read in the operands of a launch's nodes, or of one eager action.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/graph.h"

namespace graphlint::model {

struct OperandValues {
  using Role = events::OperandValues::Role;

  Address address = 0;
  const Layout* layout = nullptr;  // never null, and never empty
  Role role{};
  std::uint32_t argument = 0;
  bool is_exact = false, has_infinity = false;
  std::uint64_t row_size = 1, nan_rows = 0, nan_offset = 0;
  std::uint64_t first_row = 0;  // among the rows of all the readings so far, if fingerprints were kept

  [[nodiscard]] bool is_output() const { return role == Role::kWritten || role == Role::kResult; }
  [[nodiscard]] Address end() const { return address + layout->span(); }
  [[nodiscard]] std::uint64_t row_count() const { return (layout->count() - 1) / row_size + 1; }
};

struct ActionValues {
  std::shared_ptr<const Action> action;  // of an operator, its last kernel with the uses of all its work
  NodeId node{};
  bool has_operator_tensors = false;  // so each operand's argument is the operator's
  std::vector<OperandValues> operands{};

  [[nodiscard]] Worker worker() const { return action->worker(node); }

  // The action's use of the buffer that an operand lies in. Null if its words show none.
  [[nodiscard]] const Use* use_of(const OperandValues& operand) const;
};

struct Launched {
  std::shared_ptr<const Graph> graph;  // a snapshot
  std::uint64_t number = 0;            // among its executable's, from 1
  Call call, instantiated;
};

// A large launch comes in several.
struct Reading {
  const Launched* launch = nullptr;             // null for eager work
  std::span<const ActionValues> actions;        // in an order that they can have run in
  bool has_fingerprints = false;                // or else it has only the actions that met a NaN
  std::span<const events::Fingerprint> rows{};  // that are new; an operand that has not changed keeps its earlier ones
};

}  // namespace graphlint::model
