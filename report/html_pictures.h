// The page's pictures, within a budget that keeps the file small and quick to write.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "dot/draw.h"
#include "report/json_parts.h"

namespace graphlint::report {

class PagePictures {
 public:
  struct Drawn {
    std::optional<std::size_t> position{};  // in `rows`
    std::string why_not{};
    std::set<std::size_t> leading_nodes{};  // the first of each box, by number
  };

  Drawn draw(const dot::Subject& subject);

  Json rows = Json::array();

 private:
  [[nodiscard]] bool is_full() const;

  std::size_t attempts_ = 0, bytes_ = 0, nodes_ = 0;
};

}  // namespace graphlint::report
