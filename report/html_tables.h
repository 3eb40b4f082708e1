// Kernel names and stacks repeat thousands of times, so the page stores each once and refers to it by its position.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "model/graph.h"
#include "report/json_parts.h"
#include "report/sources.h"

namespace graphlint::report {

class PageTables {
 public:
  explicit PageTables(const Sources& sources) : sources_(sources) {}

  std::size_t text(const std::string& words);
  Json call(const model::Call& made);  // null if no stack was taken

  Json texts = Json::array(), calls = Json::array();

 private:
  [[nodiscard]] Json excerpt(const model::Frame& frame) const;

  const Sources& sources_;
  std::unordered_map<std::string, std::size_t> text_positions_;
  std::map<std::pair<const model::Stack*, const model::Frame*>, std::size_t> call_positions_;
};

// Numbers the second and later of equal names: with ".", they are "a", "a.2" and "a.3".
class DistinctNames {
 public:
  explicit DistinctNames(std::string separator) : separator_(std::move(separator)) {}

  std::string from(const std::string& name) {
    const std::size_t use = ++uses_[name];
    return use == 1 ? name : from(name + separator_ + std::to_string(use));
  }

 private:
  std::string separator_;
  std::unordered_map<std::string, std::size_t> uses_;
};

}  // namespace graphlint::report
