// What a diagram says and shows, for tests to ask about.
#pragma once

#include <algorithm>
#include <string>

#include "dot/diagram.h"

namespace graphlint::test {

inline std::string text_of(const dot::Diagram& diagram) {
  std::string text;
  for (const dot::Box& box : diagram.boxes) {
    for (const dot::Line& line : box.lines) text += line.text + '\n';
  }
  return text;
}

inline std::size_t nodes_in(const dot::Diagram& diagram) {
  std::size_t nodes = 0;
  for (const dot::Box& box : diagram.boxes) nodes += box.nodes.size();
  return nodes;
}

inline bool has_path(const dot::Diagram& diagram, std::size_t from, std::size_t to) {
  return from == to || std::ranges::any_of(diagram.links, [&](const dot::Link& link) {
           return link.from == from && link.look == dot::LinkLook::kDependency && has_path(diagram, link.to, to);
         });
}

}  // namespace graphlint::test
