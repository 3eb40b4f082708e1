#include "analyzers/graph_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

const model::OperatorCall* own_operator_of(const model::Action& action) {
  return action.operator_call && action.operator_call->op->framework != nullptr ? action.operator_call.get() : nullptr;
}

bool is_from_library(const model::Action& action) { return action.call.has(&model::Stack::in_vendor_library); }

bool is_same_unit(const model::Action& first, const model::Action& next) {
  const model::OperatorCall *call = own_operator_of(first), *next_call = own_operator_of(next);
  if (call != nullptr || next_call != nullptr)
    return call != nullptr && next_call != nullptr && call->number == next_call->number;
  return is_from_library(first) && is_from_library(next) && first.call.location() == next.call.location();
}

// One for each call of an operator or a library, and for each other node.
std::vector<const model::Action*> units_of(const model::Graph& graph) {
  std::vector<const model::Action*> units;
  model::for_each_node(graph, [&units](const model::Node& node) {
    if (units.empty() || !is_same_unit(*units.back(), *node.action)) units.push_back(node.action.get());
  });
  return units;
}

std::vector<std::uint64_t> sizes_in(const model::Action& action) {
  std::vector<std::uint64_t> sizes;
  if (const model::OperatorCall* call = own_operator_of(action)) {
    for (const model::Tensor& tensor : call->tensors) sizes.push_back(tensor.layout->count());
  } else if (action.kernel != nullptr) {
    sizes = {action.grid.x, action.grid.y, action.grid.z, action.block.x, action.block.y, action.block.z};
  } else {
    for (const model::Use& use : action.uses) sizes.push_back(use.region.width * use.region.height);
  }
  return sizes;
}

std::string describe_range(const model::Action& smallest, const model::Action& largest) {
  const std::string worker = describe(smallest.worker());
  const model::OperatorCall *call = own_operator_of(smallest), *other = own_operator_of(largest);
  if (call != nullptr && other != nullptr) {
    const auto [from, to] =
        std::ranges::mismatch(call->tensors, other->tensors, {}, &model::Tensor::layout, &model::Tensor::layout);
    if (from != call->tensors.end() && to != other->tensors.end())
      return fmt::format("`{}` of {}, from {} to {}", call->op->arguments[from->argument].name, worker,
                         from->layout->text(), to->layout->text());
  } else if (smallest.kernel != nullptr) {
    return fmt::format("{}, from {} to {}", worker, launch_shape(smallest), launch_shape(largest));
  } else if (!smallest.uses.empty() && !largest.uses.empty()) {
    return fmt::format("{}, from {} to {}", worker, extent_of(smallest.uses[0].region),
                       extent_of(largest.uses[0].region));
  }
  return "the operands of " + worker;
}

// They have the same work. An operator's shapes say more than a kernel's grid.
std::string describe_sizes(const std::vector<const model::Graph*>& graphs) {
  std::vector<const model::Action*> smallest = units_of(*graphs.front()), largest = smallest;
  for (const model::Graph* graph : graphs) {
    const std::vector<const model::Action*> units = units_of(*graph);
    for (std::size_t index = 0; index < std::min(units.size(), smallest.size()); ++index) {
      const std::vector<std::uint64_t> sizes = sizes_in(*units[index]);
      if (sizes < sizes_in(*smallest[index])) smallest[index] = units[index];
      if (sizes > sizes_in(*largest[index])) largest[index] = units[index];
    }
  }
  for (const bool needs_operator : {true, false}) {
    for (std::size_t index = 0; index < smallest.size(); ++index) {
      if (smallest[index] != largest[index] && (!needs_operator || own_operator_of(*smallest[index]) != nullptr))
        return describe_range(*smallest[index], *largest[index]);
    }
  }
  return "";
}

}  // namespace

GraphShape shape_of(const model::Graph& graph) {
  GraphShape shape;
  for (const model::Action* unit : units_of(graph)) {
    if (const model::OperatorCall* call = own_operator_of(*unit)) {
      boost::hash_combine(shape.work, call->op->name);
    } else if (is_from_library(*unit)) {
      boost::hash_combine(shape.work, unit->call.stack->api_function);
    } else {
      boost::hash_combine(shape.work, unit->kind);
      if (unit->kernel != nullptr) boost::hash_combine(shape.work, unit->kernel->short_name);
    }
    if (unit->scope != nullptr && unit->scope->module != nullptr) boost::hash_combine(shape.work, *unit->scope->module);
    boost::hash_combine(shape.sizes, sizes_in(*unit));
  }
  return shape;
}

std::string what_differs(std::span<const model::Graph* const> graphs) {
  std::map<std::size_t, std::size_t> kinds;
  std::vector<std::vector<const model::Graph*>> by_work;
  for (const model::Graph* graph : graphs) {
    const auto [kind, is_new] = kinds.try_emplace(shape_of(*graph).work, by_work.size());
    (is_new ? by_work.emplace_back() : by_work[kind->second]).push_back(graph);
  }
  if (by_work.empty()) return "";
  std::string sizes =
      describe_sizes(*std::ranges::max_element(by_work, {}, [](const auto& alike) { return alike.size(); }));
  if (by_work.size() == 1) return sizes;
  return fmt::format("their work, of {} kinds{}{}", by_work.size(), sizes.empty() ? "" : ", and ", sizes);
}

}  // namespace graphlint::analyzers
