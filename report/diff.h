// What `graphlint diff` prints.
#pragma once

#include <string>
#include <vector>

#include "analyzers/compare/diff.h"

namespace graphlint::report {

struct DiffReport {
  std::string first_input, second_input;
  std::vector<analyzers::GraphDiff> pairs{};
  std::vector<std::shared_ptr<const model::Graph>> only_in_first{}, only_in_second{};

  [[nodiscard]] bool has_differences() const;
  [[nodiscard]] std::string title_of(const analyzers::GraphDiff& pair) const;  // "a.trace:1 to b.trace:1"
};

enum class DiffLength : bool { kShortened, kWhole };

std::string to_text(const DiffReport& report, DiffLength length);
std::string to_json(const DiffReport& report);

}  // namespace graphlint::report
