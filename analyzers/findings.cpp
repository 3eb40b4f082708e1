#include "analyzers/findings.h"

#include <fmt/core.h>

#include <array>

namespace graphlint::analyzers {

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string place_key(const model::Call& call) {
  const model::Frame* frame = call.location();
  // A dump's nodes have no stacks, and only their serials tell them apart.
  if (frame == nullptr) return call.entry_point != nullptr ? *call.entry_point : fmt::format("#{}", call.serial);
  if (frame->line != 0) return fmt::format("{}:{}", frame->file, frame->line);
  if (!frame->function.empty()) return fmt::format("{}+{}", frame->module, frame->offset);
  // In a stripped program that frame may be inside a static runtime, which all calls share.
  std::string key;
  for (const model::Frame* next : call.stack->frames) key += fmt::format("{}+{};", next->module, next->offset);
  return key;
}

Finding& Findings::find(const RuleInfo& rule, const model::Call& call) {
  Finding*& cached = by_stack_[{&rule, call.stack, call.entry_point}];
  if (cached != nullptr && call.stack != nullptr) return *cached;
  Finding*& known = by_place_[{&rule, place_key(call)}];
  if (known == nullptr) known = &findings_.emplace_back(Finding{.occurrences = 0});
  return *(cached = known);
}

std::vector<Finding> Findings::take() {
  std::vector<Finding> taken(std::make_move_iterator(findings_.begin()), std::make_move_iterator(findings_.end()));
  *this = {};
  return taken;
}

}  // namespace graphlint::analyzers
