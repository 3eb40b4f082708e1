#include "report/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "analyzers/rule.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

// Levenshtein's distance, ignoring the case of `typed`.
std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (std::tolower(static_cast<unsigned char>(letter)) != known[at - 1]);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest_word(std::string_view word, const std::vector<std::string_view>& choices) {
  const auto distance = [word](std::string_view choice) {
    return word.size() > 2 && choice.starts_with(word) ? 1 : edit_distance(word, choice);
  };
  const std::string_view nearest = std::ranges::min(choices, {}, distance);
  return distance(nearest) <= std::max(word.size(), nearest.size()) / 2 ? std::optional(nearest) : std::nullopt;
}

std::string unknown_word(std::string_view kind, std::string_view word, const std::vector<std::string_view>& choices) {
  if (const auto nearest = nearest_word(word, choices))
    return fmt::format("unknown {} '{}'; did you mean '{}'?", kind, word, *nearest);
  return fmt::format("unknown {} '{}'; the choices are {}", kind, word, join({choices.begin(), choices.end()}, ", "));
}

std::string unknown_rule(std::string_view id) {
  std::vector<std::string_view> ids;
  for (const analyzers::RuleEntry* rule : analyzers::all_rules()) ids.push_back(rule->info.id);
  return unknown_word("rule", id, ids);
}

}  // namespace graphlint::report
