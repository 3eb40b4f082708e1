#include "analyzers/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace graphlint::analyzers {

std::string place_key(const model::Call& call, const model::Frame* frame) {
  // A dump's nodes have no stacks, and only their serials tell them apart.
  if (frame == nullptr) return call.entry_point != nullptr ? *call.entry_point : fmt::format("#{}", call.serial);
  if (frame->line != 0) return fmt::format("{}:{}", frame->file, frame->line);
  if (!frame->function.empty()) return fmt::format("{}+{}", frame->module, frame->offset);
  // In a stripped program that frame may be inside a static runtime, which all calls share.
  std::string key;
  for (const model::Frame* next : call.stack->frames) key += fmt::format("{}+{};", next->module, next->offset);
  return key;
}

std::vector<const model::Frame*> callers_from_location(const model::Call& call, std::size_t most) {
  std::vector<const model::Frame*> callers;
  const model::Frame* location = call.location();
  if (location == nullptr) return callers;
  const std::vector<const model::Frame*>& frames = call.stack->frames;
  for (auto next = std::ranges::find(frames, location); next != frames.end() && callers.size() < most; ++next) {
    if (callers.empty() || (*next)->is_users()) callers.push_back(*next);
  }
  return callers;
}

FindingKey key_of(const Finding& finding) {
  std::string text = line_key(finding);
  for (const model::Frame* frame : callers_from_location(finding.call)) text += '\n' + place_key(finding.call, frame);
  for (const model::Frame* frame : origin_of_buffer(finding)) text += "\nbuffer " + place_key(finding.buffer, frame);
  for (const model::Kernel* kernel : finding.kernels) text += "\nkernel " + kernel->full_name;
  if (finding.graph_site.stack != nullptr) text += "\ngraph " + place_key(finding.graph_site);
  text += "\nwith " + place_key(finding.counterpart) + std::string(finding.variety);
  for (const std::string& test : finding.tests) text += (finding.is_allowed_by_test ? "\nallowed in " : "\nin ") + test;
  return FindingKey{std::hash<std::string>()(text)};
}

std::string line_key(const Finding& finding) {
  return fmt::format("{}\n{}\n{}", finding.rule->id, place_key(finding.call),
                     finding.call.stack != nullptr ? "" : finding.input);
}

}  // namespace graphlint::analyzers
