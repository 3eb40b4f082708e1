// What the values probe read in the operands of a launch's nodes, or of one eager action.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/graph.h"

namespace graphlint::model {

using Rows = std::vector<events::Fingerprint>;

// Rows are logged again only where they differ from the last ones of the same place.
template <class Last>
using ByPlace =
    std::unordered_map<std::pair<Address, const Layout*>, Last, boost::hash<std::pair<Address, const Layout*>>>;

struct OperandValues {
  using Role = events::OperandValues::Role;

  Address address = 0;
  const Layout* layout = nullptr;  // never null, and never empty
  Role role{};
  std::uint32_t argument = 0;
  bool is_exact = false, has_infinity = false;
  std::uint64_t row_size = 1, nan_rows = 0, nan_offset = 0;
  std::shared_ptr<const Rows> rows;  // null where no fingerprints were kept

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
  const Launched* launch = nullptr;       // null for eager work
  std::span<const ActionValues> actions;  // in an order that they can have run in
  bool has_fingerprints = false;          // or else it has only the actions that met a NaN
};

}  // namespace graphlint::model
