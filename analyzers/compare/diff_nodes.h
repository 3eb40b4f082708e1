// Compares two nodes by what holds from run to run: never addresses, handles or padding.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"

namespace graphlint::analyzers {

// A trace does not know where a struct's padding is, and padding is uninitialised.
enum class StructBytes : bool { kIgnore, kCompare };

struct Comparison {
  bool knows_arguments = true;  // false if either side is a dump
  StructBytes struct_bytes = StructBytes::kIgnore;
};

struct Change {
  std::string what;  // "kernel", "launch shape", "argument 2", "alpha"
  std::string before, after;
  bool operator==(const Change&) const = default;
};

std::vector<Change> changes_between(const model::Node& before, const model::Node& after, Comparison comparison);

// Equal for nodes with the same kind, operator, kernel, launch shape, scalars and certain buffers.
std::size_t content_hash(const model::Node& node, Comparison comparison);

// Nothing if neither the allocation nor the call says.
std::optional<bool> is_on_host(const model::Use& use);

}  // namespace graphlint::analyzers
