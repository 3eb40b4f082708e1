#include "model/actions.h"

#include <algorithm>
#include <span>

#include "model/edit.h"
#include "model/operands.h"

namespace graphlint::model {
namespace {

// A second kernel with a pointer to what is not const may be the one that reads it.
void note_traffic(const Use& use, const Kernel* kernel) {
  if (!use.allocation || use.allocation->traffic.is_read || use.is_doubtful() || use.access == Access::kNone) return;
  Allocation::Traffic& traffic = edit(use.allocation).traffic;
  const auto id = static_cast<std::uint32_t>(kernel != nullptr ? kernel->id : events::KernelId::kNone);
  traffic.is_read =
      use.access == Access::kRead || (use.access != Access::kWrite && traffic.is_filled && traffic.filler != id);
  traffic.is_filled |= use.access != Access::kRead;
  traffic.filler = id & ((1U << 29U) - 1);
}

void note_upload(const Action& copy) {
  const auto is_on_host = [](const Use& use) { return !use.allocation || use.allocation->is_host(); };
  if (std::ranges::none_of(copy.uses, is_on_host)) return;
  for (const Use& use : copy.uses) {
    if (use.may_write() && !is_on_host(use)) edit(use.allocation).traffic.has_upload = true;
  }
}

}  // namespace

void Actions::on(const events::ModuleUnloaded& unloaded) {
  if (const auto entry = modules_.extract(unloaded.module)) entry.mapped()->release(calls_.resolve(unloaded.call));
}

std::shared_ptr<Action> Actions::for_node(const events::Operation& operation, const Call& call,
                                          const std::string* range) {
  const Kernel* kernel = operation.kind == NodeKind::kKernel ? calls_.symbols().find(operation.kernel) : nullptr;
  const bool is_known =
      operation.kind == NodeKind::kKernel ? kernel != nullptr : operation.kind <= NodeKind::kConditional;
  if (!is_known) facts_.note_blind_spot("a graph has a kind of node that this graphlint does not know");
  auto action = std::make_shared<Action>(Action{.kind = is_known ? operation.kind : NodeKind::kUnknown,
                                                .call = call,
                                                .scope = operators_.scope(range),
                                                .operator_call = operators_.current().call,
                                                .kernel = kernel,
                                                .grid = operation.grid,
                                                .block = operation.block,
                                                .shared_bytes = operation.shared_bytes,
                                                .arguments = operation.parameters,
                                                .value = operation.value,
                                                .event = operation.event});
  bind_node(*action, operation);
  finish(*action);
  return action;
}

std::shared_ptr<Action> Actions::in_place_of(const Action& old, const events::Operation& operation, const Call& call) {
  std::shared_ptr<Action> action = for_node(operation, call, nullptr);
  action->origin = Action::Origin::kSet;
  action->stream = old.stream;
  action->scope = old.scope;
  action->capture = old.capture;
  return old.is_updatable_from_device ? made_updatable(std::move(*action)) : action;
}

std::shared_ptr<Action> Actions::made_updatable(Action action) {
  action.is_updatable_from_device = true;
  for (auto* uses : {&action.uses, &action.aliases}) {
    for (Use& use : *uses) use.certainty = std::min(use.certainty, Certainty::kReplaceable);
  }
  return std::make_shared<Action>(std::move(action));
}

const Action& Actions::eager(const events::KernelLaunched& launched) {
  constexpr std::size_t kMostWords = kLargestArguments / sizeof(Address);
  Action& action = reset_eager(NodeKind::kKernel, calls_.resolve(launched.call));
  action.kernel = calls_.symbols().find(launched.kernel);
  if (action.kernel == nullptr) return action;

  const auto words = std::span(launched.words).first(std::min(launched.words.size(), kMostWords));
  action.grid = launched.grid;
  action.block = launched.block;
  action.shared_bytes = launched.shared_bytes;
  action.scalars = launched.scalars;
  bind_words(action, words, Pageable::kIgnore);
  finish(action);
  return action;
}

const Action& Actions::eager(const events::WorkIssued& issued) {
  Action& action = reset_eager(issued.kind, calls_.resolve(issued.call));
  action.is_synchronous = issued.synchronous_api;
  bind_regions(memory_, issued.regions, Pageable::kIgnore, action.uses);
  finish(action);
  return action;
}

const Action& Actions::eager_free(const AllocationRef& allocation, const Call& call) {
  Action& action = reset_eager(NodeKind::kFree, call);
  action.uses.push_back({{{allocation->begin, allocation->size}, Access::kWrite}, allocation});
  return action;
}

Action& Actions::reset_eager(NodeKind kind, const Call& call) {
  eager_.kind = kind;
  eager_.call = call;
  eager_.scope = operators_.scope();
  eager_.operator_call = operators_.current().call;
  eager_.kernel = nullptr;
  eager_.is_synchronous = false;
  eager_.scalars = {};
  eager_.uses.clear();
  eager_.aliases.clear();
  return eager_;
}

void Actions::bind_words(Action& action, std::span<const events::KernelLaunched::Word> words, Pageable pageable) {
  if (action.operator_call) {
    bind_operands(memory_, *action.kernel, operators_.current(), words, pageable, action.uses);
  } else {
    bind_kernel(memory_, *action.kernel, words, pageable, action.uses);
  }
}

void Actions::finish(Action& action) {
  for (const Use& use : action.uses) note_traffic(use, action.kernel);
  if (action.kind == NodeKind::kCopy) note_upload(action);
  memory_.find_aliases(action.uses, action.aliases);
}

void Actions::bind_node(Action& action, const events::Operation& operation) {
  switch (action.kind) {
    case NodeKind::kKernel: {
      action.reaches_pageable_memory = calls_.context() == nullptr || calls_.context()->reaches_pageable_memory;
      bind_words(action, words_of(action.arguments), Pageable::kBind);
      if (action.kernel->module == events::ModuleHandle::kNone) return;
      std::shared_ptr<Resource>& module = modules_[action.kernel->module];
      action.needs = module ? module : module = std::make_shared<Resource>();
      return;
    }
    case NodeKind::kHost: {
      // Nothing says what a host function does with its argument, or even that it is an address.
      const AllocationRef& data =
          memory_.find(operation.value) ? memory_.find(operation.value) : memory_.find_pageable(operation.value);
      if (data)
        action.uses.push_back({{{operation.value, 1}, Access::kNone, Certainty::kArgument, Extent::kUnknown}, data});
      return;
    }
    case NodeKind::kEventWait:
    case NodeKind::kEventRecord:
      action.needs = streams_.resource_of(operation.event);
      return;
    case NodeKind::kAllocation:
    case NodeKind::kFree:
      return;
    default:
      bind_regions(memory_, operation.regions, Pageable::kBind, action.uses);
  }
}

}  // namespace graphlint::model
