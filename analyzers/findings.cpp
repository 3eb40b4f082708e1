#include "analyzers/findings.h"

#include <fmt/core.h>

#include <algorithm>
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

void merge_findings(std::vector<Finding>& into, std::vector<Finding> more) {
  const auto key_of = [](const Finding& finding) {
    return std::pair(finding.rule, place_key(finding.call) + (finding.call.stack != nullptr ? "" : finding.input));
  };
  std::map<std::pair<const RuleInfo*, std::string>, std::size_t> index;
  for (std::size_t at = 0; at < into.size() && !more.empty(); ++at) index.emplace(key_of(into[at]), at);
  for (Finding& finding : more) {
    const auto [entry, is_new] = index.emplace(key_of(finding), into.size());
    if (is_new) {
      into.push_back(std::move(finding));
      continue;
    }
    Finding& known = into[entry->second];
    std::vector<std::string> processes = known.processes;
    for (const std::string& process : finding.processes) {
      if (std::ranges::find(processes, process) == processes.end()) processes.push_back(process);
    }
    const std::uint64_t occurrences = known.occurrences + finding.occurrences;
    if (finding.level > known.level) known = std::move(finding);
    known.processes = std::move(processes);
    known.occurrences = occurrences;
  }
}

}  // namespace graphlint::analyzers
