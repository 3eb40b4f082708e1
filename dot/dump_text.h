// The text of a dump, on its way to cgraph.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "dot/graphviz.h"

namespace graphlint::dot {

// A verbose dump of 100,000 nodes takes about 50 MiB.
constexpr std::size_t kLargestDump = 128 << 20;

class DumpText {
 public:
  DumpText(std::string_view text, std::string name) : text_(text), name_(std::move(name)) {}

  [[nodiscard]] bool begins_like_dot() const;

  // Line breaks in labels come back as the two characters \n.
  [[nodiscard]] OwnedGraph parse(const GraphvizSession& session) const;

  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;

  // At the line that first mentions a node or a cluster.
  [[noreturn]] void refuse_at(std::string_view identifier, std::string_view cause) const;

 private:
  std::string_view text_;
  std::string name_;
};

}  // namespace graphlint::dot
