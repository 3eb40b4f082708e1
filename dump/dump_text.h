// The text of a dump, on its way to cgraph.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cgraph/session.h"

namespace graphlint::dump {

// A verbose dump of 100,000 nodes takes about 50 MiB.
constexpr std::size_t kLargestDump = 128 << 20;

class DumpText {
 public:
  DumpText(std::string_view bytes, std::string name);

  [[nodiscard]] bool begins_like_dot() const;

  // Line breaks in labels come back as the two characters \n.
  [[nodiscard]] cgraph::OwnedGraph parse(const cgraph::Session& session) const;

  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;

  // At the line that first mentions a node or a cluster.
  [[noreturn]] void refuse_at(std::string_view identifier, std::string_view cause) const;

 private:
  std::string text_;  // with \n line breaks
  std::string name_;
};

}  // namespace graphlint::dump
