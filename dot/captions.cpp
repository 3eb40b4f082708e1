#include "dot/captions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "analyzers/describe.h"
#include "analyzers/operand.h"

namespace graphlint::dot {
namespace {

using analyzers::count_of;
using analyzers::format_bytes;
using model::NodeKind;

void add_part(std::string& text, std::string_view part, std::string_view separator = " · ") {
  if (!part.empty()) text.append(text.empty() ? "" : separator).append(part);
}

std::vector<std::string_view> words_in(std::string_view text) {
  const auto is_letter = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; };
  std::vector<std::string_view> words;
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* begin = std::find_if(next, end, is_letter);
    next = std::find_if_not(begin, end, is_letter);
    if (begin != next) words.emplace_back(begin, next);
  }
  return words;
}

// The rarest word of each full name, or failing that the first word at which the names part.
std::vector<std::string> telling_words(const std::vector<std::string_view>& full_names) {
  std::vector<std::vector<std::string_view>> words;
  std::map<std::string_view, std::size_t> names_with;
  std::size_t shared = SIZE_MAX;
  for (const std::string_view name : full_names) {
    const auto& own = words.emplace_back(words_in(name));
    for (const std::string_view word : std::set(own.begin(), own.end())) ++names_with[word];
    shared = std::min(shared, static_cast<std::size_t>(std::ranges::mismatch(own, words.front()).in1 - own.begin()));
  }
  std::vector<std::string> telling;
  std::map<std::string_view, std::size_t> uses;
  for (const auto& own : words) {
    const auto rarest = std::ranges::min_element(own, {}, [&](std::string_view word) { return names_with[word]; });
    const bool is_rare = rarest != own.end() && names_with[*rarest] < full_names.size();
    const std::string_view word = (is_rare ? *rarest : shared < own.size() ? own[shared] : "").substr(0, 24);
    const std::size_t use = ++uses[word];
    telling.push_back(use == 1 && !word.empty() ? std::string(word)
                                                : fmt::format("{}{}v{}", word, word.empty() ? "" : " ", use));
  }
  return telling;
}

std::string base_name(const model::Kernel& kernel) {
  const std::string name = analyzers::name_of(kernel);
  const bool is_whole_signature = kernel.full_name.ends_with(')') && kernel.full_name.ends_with(name);
  return is_whole_signature && !kernel.short_name.empty() ? kernel.short_name : name;
}

std::string place_of(const model::Call& call) { return call.location() != nullptr ? analyzers::where(call) : ""; }

std::string_view module_of(const model::Action& action) {
  return action.scope != nullptr && action.scope->module != nullptr ? std::string_view(*action.scope->module) : "";
}

std::string facts_of(const model::Action& action) {
  std::string facts = analyzers::launch_shape(action);
  if (operator_in(action.scope) != nullptr && action.kernel == nullptr) facts = analyzers::name_of(action.kind);
  if ((action.kind == NodeKind::kCopy || action.kind == NodeKind::kMemset) && !action.uses.empty())
    add_part(facts, analyzers::extent_of(action.uses.front().region));
  if (action.kind == NodeKind::kMemset) add_part(facts, fmt::format("set to {}", action.value), " ");
  if (action.stream.kind != model::StreamName::Kind::kNone) add_part(facts, action.stream.text());
  add_part(facts, place_of(action.call));
  return facts;
}

std::string_view verb_for(const analyzers::Operand& operand) {
  return operand.direction == analyzers::Direction::kReadWrite ? "updates" : analyzers::verb_of(*operand.use);
}

// The commonest first, and ties in order of appearance.
template <class Name>
std::vector<std::pair<std::string, std::size_t>> tally(std::span<const model::Node* const> nodes, Name name_of) {
  std::vector<std::pair<std::string, std::size_t>> counts;
  std::unordered_map<std::string, std::size_t> positions;
  for (const model::Node* node : nodes) {
    const auto [entry, is_new] = positions.try_emplace(name_of(*node), counts.size());
    if (is_new) counts.emplace_back(entry->first, 0);
    ++counts[entry->second].second;
  }
  std::ranges::stable_sort(counts, std::greater(), [](const auto& count) { return count.second; });
  return counts;
}

}  // namespace

Captions::Captions(const model::Graph& graph, analyzers::NodeNumbers numbers) : numbers_(std::move(numbers)) {
  std::vector<const model::Kernel*> kernels;
  const auto number = [this](const model::AllocationRef& buffer) {
    if (buffer) buffer_numbers_.emplace(buffer.get(), buffer_numbers_.size() + 1);
  };
  model::for_each_node(graph, [&](const model::Node& node) {
    const model::Action& action = *node.action;
    if (action.kernel != nullptr && kernel_names_.try_emplace(action.kernel).second) kernels.push_back(action.kernel);
    number(action.allocation);
    for (const model::Use& use : action.uses) number(use.allocation);
  });

  // Several Kernel objects can have one full name: a diff draws those of two runs.
  std::map<std::string, std::vector<std::string_view>> namesakes;
  std::map<std::string_view, std::string> names;
  for (const model::Kernel* kernel : kernels) {
    if (names.try_emplace(kernel->full_name).second) namesakes[base_name(*kernel)].push_back(kernel->full_name);
  }
  for (const auto& [base, full_names] : namesakes) {
    const auto words = full_names.size() > 1 ? telling_words(full_names) : std::vector<std::string>();
    for (std::size_t at = 0; at < full_names.size(); ++at)
      names[full_names[at]] = words.empty() ? base : fmt::format("{} [{}]", base, words[at]);
  }
  for (auto& [kernel, name] : kernel_names_) name = names[kernel->full_name];
}

std::string Captions::name(const model::Node& node) const {
  const model::Operator* op = operator_in(node.action->scope);
  return op != nullptr ? op->name : kernel_name(node);
}

std::string Captions::kernel_name(const model::Node& node) const {
  const model::Action& action = *node.action;
  if (action.kernel != nullptr) return kernel_names_.at(action.kernel);
  return std::string(action.kind == NodeKind::kConditional ? analyzers::conditional_name(action)
                                                           : analyzers::name_of(action.kind));
}

std::string Captions::title(const model::Node& node) const {
  return fmt::format("#{} {}", numbers_.at(node.id), name(node));
}

std::string Captions::name(const model::Allocation& buffer) const {
  return fmt::format("B{}", buffer_numbers_.at(&buffer));
}

std::string Captions::brief(const model::Use& use, const model::Action& action) const {
  if (!use.allocation) return use.region.address != 0 ? fmt::format("{:#x}", use.region.address) : "";
  const model::Allocation& buffer = *use.allocation;
  // An operator may see a part of the buffer, or see it transposed.
  const model::Layout* layout = buffer.layout != nullptr && !buffer.name.empty() ? buffer.layout : use.layout;
  if (layout == nullptr) layout = buffer.layout;
  if (layout != nullptr)
    return fmt::format("{} ({})", buffer.name.empty() ? name(buffer) : buffer.name, layout->text());
  std::string facts = buffer.name;
  add_part(facts, buffer.is_pageable() ? "host memory" : format_bytes(buffer.size), ", ");
  if (const std::string place = place_of(buffer.made); place != place_of(action.call)) add_part(facts, place, ", ");
  return fmt::format("{} ({})", name(buffer), facts);
}

std::vector<Line> Captions::summary(const model::Node& node) const {
  constexpr std::size_t kMostBuffers = 3, kShortLine = 48;
  const model::Action& action = *node.action;
  std::vector<Line> lines{{title(node), Line::Tone::kTitle}};
  if (const std::string_view module = module_of(action); !module.empty())
    lines.push_back({fmt::format("in {}", module), Line::Tone::kPlain});
  // Of the user's own operator, the kernel is the user's too.
  const model::Operator* op = operator_in(action.scope);
  if (op != nullptr && op->framework == nullptr && action.kernel != nullptr)
    lines.push_back({"kernel " + kernel_name(node)});
  if (std::string facts = facts_of(action); !facts.empty()) lines.push_back({std::move(facts)});
  if (!node.enabled) lines.push_back({"disabled"});
  if (action.allocation)
    lines.push_back({fmt::format("{} ({})", name(*action.allocation), format_bytes(action.allocation->size))});
  std::set<std::string> seen;
  for (const analyzers::Operand& operand : analyzers::operands_of(action)) {
    const std::string buffer = brief(*operand.use, action);
    if (buffer.empty() || action.allocation) continue;
    // A framework's own `self` and `other` would say nothing.
    const bool is_builtin = op != nullptr && op->framework != nullptr;
    const std::string_view argument = is_builtin ? "" : analyzers::argument_name(node.worker(), *operand.use);
    const std::string line = fmt::format("{} {}{}{}", verb_for(operand), argument, argument.empty() ? "" : "=", buffer);
    if (!seen.insert(line).second || seen.size() > kMostBuffers) continue;
    const bool joins = seen.size() > 1 && lines.back().text.size() + line.size() <= kShortLine;
    joins ? add_part(lines.back().text, line) : lines.push_back({line});
  }
  if (seen.size() > kMostBuffers) lines.back().text += fmt::format(" and {} more", seen.size() - kMostBuffers);
  return lines;
}

std::vector<std::string> Captions::details(const model::Node& node) const {
  const model::Action& action = *node.action;
  std::vector<std::string> details{action.kernel != nullptr ? action.kernel->full_name : kernel_name(node)};
  if (operator_in(action.scope) != nullptr || !module_of(action).empty())
    details.push_back(analyzers::describe(action.scope));
  if (std::string facts = facts_of(action); !facts.empty()) details.push_back(std::move(facts));
  if (action.scope != nullptr && action.scope->range != nullptr) details.push_back("in range " + *action.scope->range);
  if (!node.enabled) details.emplace_back("disabled");
  const auto in_full = [this](const model::Allocation& buffer) {
    return fmt::format("{}, {}", name(buffer), analyzers::describe(buffer));
  };
  if (action.allocation) details.push_back(in_full(*action.allocation));
  for (const model::Use& use : action.uses) {
    const std::string buffer = use.allocation ? in_full(*use.allocation) : brief(use, action);
    if (buffer.empty() || use.certainty == model::Certainty::kPadding) continue;
    std::string detail = fmt::format("{}: {}", buffer, analyzers::describe_access(node.worker(), use));
    if (detail != details.back()) details.push_back(std::move(detail));  // a struct may hold one pointer many times
  }
  return details;
}

std::string Captions::range(std::span<const model::Node* const> nodes) const {
  const auto [first, last] =
      std::ranges::minmax(nodes, {}, [this](const model::Node* node) { return numbers_.at(node->id); });
  if (first == last) return fmt::format("#{}", numbers_.at(first->id));
  return fmt::format("#{} … #{}", numbers_.at(first->id), numbers_.at(last->id));
}

std::vector<Line> Captions::summary(std::span<const model::Node* const> nodes,
                                    std::span<const model::Node* const> pattern) const {
  constexpr std::size_t kMostNames = 3, kMostPlaces = 2;
  std::vector<Line> lines{{fmt::format("{}: {}", range(nodes), count_of(nodes.size(), "node")), Line::Tone::kTitle}};
  if (!pattern.empty()) {
    lines.push_back(
        {fmt::format("the same kernels as {}, {}", range(pattern), analyzers::times(nodes.size() / pattern.size())),
         Line::Tone::kPlain});
    return lines;
  }
  const auto places = tally(nodes, [](const model::Node& node) { return place_of(node.action->call); });
  std::string from;
  for (std::size_t at = 0; at < std::min(places.size(), kMostPlaces); ++at) add_part(from, places[at].first, ", ");
  if (!from.empty()) lines.push_back({from + (places.size() > kMostPlaces ? ", …" : ""), Line::Tone::kPlain});
  const auto names = tally(nodes, [this](const model::Node& node) { return name(node); });
  for (std::size_t at = 0; at < std::min(names.size(), kMostNames); ++at)
    lines.push_back({fmt::format("{} × {}", names[at].second, names[at].first)});
  if (names.size() > kMostNames) lines.push_back({"and " + count_of(names.size() - kMostNames, "other kind")});
  return lines;
}

}  // namespace graphlint::dot
