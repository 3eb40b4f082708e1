// What the label of one node in NVIDIA's dumps says. Rows that are not known are skipped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::dump {

struct DumpedNode {
  events::NodeKind kind = events::NodeKind::kUnknown;
  std::string kernel;
  events::Dim3 grid{0, 0, 0}, block{0, 0, 0};  // zero in a plain dump
  std::uint32_t shared_bytes = 0;
  std::vector<events::Region> regions;  // at address 0 in a plain dump, which gives only sizes
  std::uint64_t value = 0;              // as in events::Operation
  events::EventHandle event{};
  std::vector<std::string> graphs;  // "graph_4"
};

// Nothing if it is no label of NVIDIA's.
std::optional<DumpedNode> read_label(std::string_view shape, std::string_view label);

// True for "graph_4".
bool is_graph_name(std::string_view text);

// Decimal or 0x; 0 for anything else.
std::uint64_t number_in(std::string_view text);

}  // namespace graphlint::dump
