#include "dot/around.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "model/text_match.h"

namespace graphlint::dot {
namespace {

// layers.1 is in model.layers.1.down, and not in layers.12.
bool has_steps(const std::string* path, std::string_view steps, char separator) {
  return path != nullptr &&
         model::contains(fmt::format("{0}{1}{0}", separator, *path), fmt::format("{0}{1}{0}", separator, steps));
}

bool is_at_line(const model::Action& action, const std::string& wanted) {
  const model::Frame* frame = action.call.location();
  return frame != nullptr &&
         fmt::format("/{}:{}", frame->file, frame->line).ends_with(wanted.starts_with('/') ? wanted : "/" + wanted);
}

bool is_in_place(const model::Action& action, const std::string& wanted) {
  const model::Scope* scope = action.scope;
  return scope != nullptr && (has_steps(scope->module, wanted, '.') || has_steps(scope->range, wanted, '/'));
}

bool is_of_operator(const model::Action& action, const std::string& wanted) {
  const model::Operator* op = operator_in(action.scope);
  return op != nullptr && (op->name == wanted || op->name.ends_with("::" + wanted));
}

bool uses_tensor(const model::Action& action, const std::string& wanted) {
  return std::ranges::any_of(action.uses, [&wanted](const model::Use& use) {
    if (!use.allocation || use.certainty == model::Certainty::kPadding) return false;
    const std::string& name = use.allocation->name;
    return has_steps(&name, wanted, '.') || name.ends_with(' ' + wanted);
  });
}

}  // namespace

std::vector<model::NodeId> nodes_around(const model::Graph& graph, const Captions& captions,
                                        const std::string& wanted) {
  constexpr std::size_t kMostMatches = 12, kMostInPlace = 200;
  std::vector<model::NodeId> found;
  const auto find = [&](std::size_t most, const auto& matches) {
    if (!found.empty()) return;
    model::for_each_node(graph, [&](const model::Node& node) {
      if (found.size() < most && matches(node)) found.push_back(node.id);
    });
  };
  const auto by = [&wanted](auto test) {
    return [&wanted, test](const model::Node& node) { return test(*node.action, wanted); };
  };
  const std::string_view digits = std::string_view(wanted).substr(wanted.starts_with('#') ? 1 : 0);
  if (digits.find_first_not_of("0123456789") == std::string_view::npos) {
    find(1, [&](const model::Node& node) { return std::to_string(captions.numbers().at(node.id)) == digits; });
    return found;
  }
  find(kMostMatches, by(is_at_line));
  find(kMostInPlace, by(is_in_place));
  find(kMostMatches, by(is_of_operator));
  find(kMostMatches, by(uses_tensor));
  find(kMostMatches, [&](const model::Node& node) {
    const model::Kernel* kernel = node.action->kernel;
    return model::contains(kernel != nullptr ? kernel->full_name : captions.kernel_name(node), wanted);
  });
  return found;
}

}  // namespace graphlint::dot
