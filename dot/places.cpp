#include "dot/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace graphlint::dot {
namespace {

// Whatever lies deeper stays in the last place that fits.
constexpr std::size_t kDeepestPlace = 96, kLongestPath = 512;

const std::string* model_of(const model::Node& node) {
  return node.action->scope != nullptr ? node.action->scope->model : nullptr;
}

}  // namespace

std::string_view Place::stem() const {
  if (kind != Kind::kNamed) return title;
  return std::string_view(title).substr(0, title.find_last_not_of("0123456789") + 1);
}

Phase phase_of(const model::Node& node) {
  const model::Call& call = node.action->call;
  if (call.has(&model::Stack::in_backward_pass)) return Phase::kBackward;
  return call.has(&model::Stack::in_optimiser) ? Phase::kOptimiser : Phase::kForward;
}

Places::Places(const model::Graph& graph) {
  constexpr std::array<const char*, 3> kPhases{"forward", "backward", "optimiser"};
  const Source source = source_for(graph);
  const bool has_phases = std::ranges::adjacent_find(graph.nodes, std::not_equal_to(), phase_of) != graph.nodes.end();
  std::map<std::pair<const model::Scope*, const model::Stack*>, const Place*> known;
  for (const model::Node& node : graph.nodes) {
    const Place*& place = known[{node.action->scope, node.action->call.stack}];
    if (place == nullptr) {
      const char* phase = kPhases.at(static_cast<std::size_t>(phase_of(node)));
      place = &place_of(*node.action, has_phases ? inside(graph_, phase, {Place::Kind::kPhase, phase, phase}) : graph_,
                        source);
    }
    of_nodes_.push_back(place);
  }
  if (source <= Source::kModelsAndModules) adopt_accumulations(graph);
}

bool Places::tell_nodes_apart() const {
  return std::ranges::adjacent_find(of_nodes_, std::not_equal_to()) != of_nodes_.end();
}

Places::Source Places::source_for(const model::Graph& graph) {
  std::set<std::string_view> models, ranges;
  bool has_modules = false;
  for (const model::Node& node : graph.nodes) {
    const model::Scope scope = node.action->scope != nullptr ? *node.action->scope : model::Scope();
    has_modules |= scope.module != nullptr;
    if (scope.model != nullptr) models.insert(*scope.model);
    ranges.insert(scope.range != nullptr ? std::string_view(*scope.range) : "");
  }
  if (models.size() > 1) return Source::kModelsAndModules;
  return has_modules ? Source::kModules : ranges.size() > 1 ? Source::kRanges : Source::kStacks;
}

const Place& Places::place_of(const model::Action& action, const Place& outer, Source source) {
  if (source == Source::kStacks) return action.call.stack != nullptr ? along(outer, *action.call.stack) : outer;
  if (action.scope == nullptr) return outer;
  const model::Scope& scope = *action.scope;
  if (source == Source::kRanges) return scope.range != nullptr ? along(outer, *scope.range, '/') : outer;
  const bool names_model = source == Source::kModelsAndModules && scope.model != nullptr;
  const Place& model = names_model ? along(outer, *scope.model, '\0') : outer;
  return scope.module != nullptr ? along(model, *scope.module, '.') : model;
}

const Place& Places::along(const Place& outer, std::string_view path, char separator) {
  path = path.substr(0, kLongestPath);
  const Place* place = &outer;
  for (std::size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
    end = std::min(path.find(separator, begin), path.size());
    const std::string name(path.substr(begin, end - begin));
    // A module goes by its whole path, and a range by its own name.
    const std::string title = separator == '.' ? std::string(path.substr(0, end)) : name;
    if (!name.empty()) place = &inside(*place, name, {Place::Kind::kNamed, title, name});
  }
  return *place;
}

// Two calls of one function are two places if they come from different lines.
const Place& Places::along(const Place& outer, const model::Stack& stack) {
  const Place* place = &outer;
  std::uint32_t calling_line = 0;
  for (std::size_t at = stack.frames.size(); at-- > stack.first_caller;) {
    const model::Frame* frame = stack.frames[at];
    if (stack.has_python ? frame->language != events::Language::kPython : !frame->is_users()) continue;
    const std::string name = frame->function.substr(0, kLongestPath);
    const std::uint32_t line = std::exchange(calling_line, frame->line);
    if (!name.empty()) place = &inside(*place, fmt::format("{} {}", line, name), {Place::Kind::kFunction, name, name});
  }
  return *place;
}

const Place& Places::inside(const Place& outer, std::string key, Place place) {
  if (outer.lineage.size() == kDeepestPlace) return outer;
  const auto [entry, is_new] = places_.try_emplace({&outer, std::move(key)}, std::move(place));
  if (is_new) {
    entry->second.lineage = outer.lineage;
    entry->second.lineage.push_back(&entry->second);
  }
  return entry->second;
}

// A gradient is accumulated outside any module, just after the module that computed it. Left alone, those nodes would
// cut every enclosing module into pieces.
void Places::adopt_accumulations(const model::Graph& graph) {
  std::optional<std::size_t> last;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const model::Node& node = graph.nodes[index];
    if (phase_of(node) != Phase::kBackward) {
      last.reset();
    } else if (model_of(node) != nullptr) {
      if (last && *model_of(graph.nodes[*last]) == *model_of(node)) {
        for (std::size_t between = *last + 1; between < index; ++between) of_nodes_[between] = of_nodes_[*last];
      }
      last = index;
    }
  }
}

}  // namespace graphlint::dot
