#include "analyzers/stale_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzers/conflict_level.h"
#include "analyzers/describe.h"
#include "analyzers/identity.h"
#include "model/process.h"
#include "model/unmapped_ranges.h"

namespace graphlint::analyzers {
namespace {

using Stage = LifeEvent::Stage;
using Stale = StaleMemoryRule::Stale;

// No call releases a stack frame, so the line to fix is the one that captured its address.
const model::Call& call_to_fix(const Stale& stale) {
  if (stale.is_temporary()) return *stale.loss.allocation->temporary_of;
  return stale.loss.allocation->kind == model::MemoryKind::kStack ? stale.node->action->call : stale.loss.call;
}

std::optional<model::Loss> loss_to_graph(std::uint32_t graph, const model::Node& node, const model::Use& use) {
  if (!use.allocation || (use.allocation->graph_memory && use.allocation->graph_memory->owner == graph))
    return std::nullopt;
  // Memory that a kernel could never reach is not lost to it.
  if (node.action->kernel != nullptr && use.allocation->is_pageable() && !node.action->reaches_pageable_memory)
    return std::nullopt;
  return model::loss_of(use);
}

std::string_view doubt_about(model::Certainty certainty) {
  switch (certainty) {
    case model::Certainty::kPadding:
      return "in other launches that word points at free memory, so it is probably padding";
    case model::Certainty::kReplaceable:
      return "the node can be changed from the device, so it may have another address by now";
    case model::Certainty::kReference:
      return "the argument is a reference, which is never followed if its type has no members";
    case model::Certainty::kEndPointer:
      return "that address is also the end of another of its buffers, so it may never be followed";
    default:
      return "";
  }
}

}  // namespace

Level level_of(model::Certainty certainty) {
  if (certainty >= model::Certainty::kDeclared) return Level::kError;
  return certainty >= model::Certainty::kWord ? Level::kWarning : Level::kNote;
}

std::optional<model::Loss> loss_to(const model::Executable& executable, const model::Node& node,
                                   const model::Use& use) {
  const auto loss = loss_to_graph(executable.info().number, node, use);
  return loss ? loss_to_graph(executable.source().number, node, use) : loss;
}

// The user's own code under a compiled function, such as a custom operator, may have buffers that no framework sees.
bool is_checked_at_launch(const model::Call& launch, const model::GraphInfo& graph, const model::Node& node) {
  return launch.has(&model::Stack::manages_graphs) && place_key(node.action->call) == place_key(graph.made);
}

bool Stale::is_temporary() const {
  const model::Allocation& block = *loss.allocation;
  return block.temporary_of && !block.is_host() && (!block.pool || block.is_kept_for_graphs());
}

void StaleMemoryRule::on_launch(const model::Launch& launch) {
  const auto known = afflicted_.empty() ? afflicted_.end() : afflicted_.find(&launch.executable);
  const bool may_differ =
      known != afflicted_.end() && (!launch.changes.edits.empty() || known->second.test != process_.tests().current());
  if (launch.changes.resources || may_differ) examine(launch);
  if (afflicted_.empty()) return;
  if (const auto afflicted = afflicted_.find(&launch.executable); afflicted != afflicted_.end())
    ++afflicted->second.launches;
}

void StaleMemoryRule::on_measured(const std::shared_ptr<const model::Measurement>& measurement) {
  const auto executable = measurement->executable.lock();
  std::vector<Stale> stale;
  for (const model::MeasuredAction& kernel : measurement->kernels) {
    for (const model::DanglingPointer& pointer : kernel.dangling) {
      const auto loss = model::loss_of(pointer.use);
      if (loss && concerns(*pointer.use.allocation)) stale.push_back({kernel.node, &pointer.use, *loss, &pointer});
    }
  }
  std::set<Finding*> findings;
  for (const Uses& uses : grouped(std::move(stale)))
    findings.insert(&report(uses, executable->snapshot(), Tie::of(*executable), {"", measurement->issued.call}));
  for (Finding* finding : findings) ++replays_of(*finding, *executable, measurement->issued.call).count;
}

StaleMemoryRule::Replays& StaleMemoryRule::replays_of(Finding& finding, const model::Executable& executable,
                                                      const model::Call& launch) {
  Replays& replays = replays_[&finding];
  if (replays.graphs.empty()) replays = {0, launch, name_of(executable.info()), {}};
  replays.graphs.insert(executable.info().number);
  return replays;
}

// The driver looks up the addresses of copies and memsets when it instantiates a graph.
void StaleMemoryRule::on_failure(const model::Failure& failure, const model::Executable* /*executable*/) {
  if (failure.role != events::CallRole::kInstantiate || failure.result != events::Result::kInvalidValue ||
      !failure.graph)
    return;
  std::vector<Stale> stale;
  model::for_each_use(*failure.graph, [&](const model::Node& node, const model::Use& use) {
    const auto loss = loss_to_graph(failure.graph->info->number, node, use);
    if (loss && concerns(*use.allocation)) stale.push_back({&node, &use, *loss});
  });
  const Detail refusal{
      fmt::format("{} then returns {}, at {}", failure.call.name(), failure.result_name, where(failure.call)),
      failure.call};
  for (const Uses& uses : grouped(std::move(stale))) report(uses, failure.graph, Tie::of(failure), refusal);
}

void StaleMemoryRule::on_executable_retired(const model::Executable& executable, bool /*destroyed*/) {
  if (const auto entry = afflicted_.extract(&executable)) count_launches(entry.mapped());
}

void StaleMemoryRule::on_process_end() {
  for (const auto& [finding, replays] : replays_) {
    const std::string graphs =
        replays.graphs.size() == 1 ? replays.first_graph + " was" : count_of(replays.graphs.size(), "graph") + " were";
    const std::string text = fmt::format("{} launched {} afterwards, {}at {}", graphs, times(replays.count),
                                         replays.count > 1 ? "first " : "", where(replays.first));
    finding->details.insert(finding->details.begin() + 1, {text, replays.first});
  }
}

StaleMemoryRule::UsesKey StaleMemoryRule::key_of(const Stale& stale) {
  return {call_to_fix(stale).serial, stale.use->allocation->number, stale.node->action->kernel};
}

std::vector<StaleMemoryRule::Uses> StaleMemoryRule::grouped(std::vector<Stale> stale) {
  std::ranges::stable_sort(stale, [](const Stale& one, const Stale& other) {
    return std::pair(call_to_fix(one).serial, other.use->strength()) <
           std::pair(call_to_fix(other).serial, one.use->strength());
  });
  std::map<UsesKey, std::size_t> positions;
  std::vector<Uses> groups;
  for (const Stale& one : stale) {
    const auto [position, is_new] = positions.try_emplace(key_of(one), groups.size());
    (is_new ? groups.emplace_back() : groups[position->second]).push_back(one);
  }
  return groups;
}

void StaleMemoryRule::examine(const model::Launch& launch) {
  const model::Executable& executable = launch.executable;
  std::vector<Stale> stale;
  model::for_each_use(executable.graph(), [&](const model::Node& node, const model::Use& use) {
    const auto loss = loss_to(executable, node, use);
    if (loss && concerns(*use.allocation) && !is_replaced_in_place(launch, {&node, &use, *loss}))
      stale.push_back({&node, &use, *loss});
  });

  Afflicted before;
  if (auto entry = afflicted_.extract(&executable)) before = std::move(entry.mapped());
  count_launches(before);
  const model::Test* test = process_.tests().current();
  if (before.test != test) before.reported.clear();  // each test that launches it has the fault
  for (const Uses& uses : grouped(std::move(stale))) {
    const auto known = before.reported.find(key_of(uses.front()));
    const bool is_known =
        known != before.reported.end() && known->second->level >= level_of(certainty_so_far(*uses.front().use));
    Finding* finding =
        is_known ? known->second : &report(uses, executable.snapshot(), Tie::of(executable), {"", launch.call});
    Afflicted& afflicted = afflicted_[&executable];
    afflicted.reported[key_of(uses.front())] = finding;
    afflicted.test = test;
    replays_of(*finding, executable, launch.call);
  }
}

void StaleMemoryRule::count_launches(const Afflicted& afflicted) {
  std::set<Finding*> findings;
  for (const auto& [key, finding] : afflicted.reported) findings.insert(finding);
  for (Finding* finding : findings) replays_[finding].count += afflicted.launches;
}

// A framework that compares addresses replays a graph only if its new input lies where the old one did.
bool StaleMemoryRule::is_replaced_in_place(const model::Launch& launch, const Stale& stale) const {
  if (!launch.call.has(&model::Stack::manages_graphs)) return false;
  const model::Allocation& old = *stale.use->allocation;
  const model::AllocationRef& now = process_.memory().find(old.begin);
  return now && now->kind == model::MemoryKind::kBlock && now->begin == old.begin && now.get() != &old &&
         (is_checked_at_launch(launch.call, launch.executable.info(), *stale.node) ||
          place_key(now->made) == place_key(old.made));
}

// `sequel` is the launch, with no text, or whatever else came of it.
Finding& StaleMemoryRule::report(const Uses& uses, const std::shared_ptr<const model::Graph>& graph, Tie tie,
                                 const Detail& sequel) {
  const Stale& main = uses.front();
  const model::Allocation& buffer = *main.use->allocation;
  const Sighting sighting{.level = level_of(certainty_so_far(*main.use)),
                          .call = call_to_fix(main),
                          .buffer = &buffer,
                          .kernels = {main.node->action->kernel},
                          .graph = graph->info.get(),
                          .ties = {tie, Tie::of(buffer)},
                          .is_second_look = main.pointer != nullptr};
  Finding& finding = findings_.report(rule_, sighting, [&] {
    Finding made = make_finding(uses, graph);
    sequel.text.empty() ? made.life.push_back({Stage::kLaunched, sequel.call}) : made.details.push_back(sequel);
    word(made, name_of(*graph->info), main);
    return made;
  });
  // One line can free many buffers, as when a whole model is replaced.
  if (finding.picture.graph == graph && (main.pointer == nullptr || finding.picture.nodes.empty())) {
    for (const Stale& one : uses) finding.picture.nodes.push_back(one.node->id);
    finding.picture.stale_buffers.push_back(buffer.number);
  }
  return finding;
}

Finding StaleMemoryRule::make_finding(const Uses& uses, const std::shared_ptr<const model::Graph>& graph) const {
  const Stale& main = uses.front();
  const model::Call& captured = main.node->action->call;
  const model::Allocation& allocation = *main.use->allocation;
  const model::Worker worker = main.node->worker();

  Finding finding{
      .line_can_move = main.loss.allocation->collected, .anchor = allocation.made, .picture = {.graph = graph}};
  if (main.is_temporary()) finding.formerly.call = main.loss.call;
  finding.formerly.level = level_from_words(worker, *main.use);
  const std::string more = uses.size() > 1 ? fmt::format(" (and {})", count_of(uses.size() - 1, "more use")) : "";
  finding.details.push_back(
      {fmt::format("{} {}, {}{}", describe(worker), describe_access(worker, *main.use), origin_of(*main.node), more),
       captured});
  if (const std::string_view doubt = doubt_about(certainty_so_far(*main.use)); !doubt.empty())
    finding.details.push_back({std::string(doubt)});
  if (allocation.made.has(&model::Stack::makes_workspace))
    finding.details.push_back({"it is a library's workspace, which all graphs captured on one stream share"});
  if (finding.line_can_move) finding.details.push_back({"the garbage collector released it, while this line ran"});

  if (allocation.made.stack != nullptr) finding.life.push_back({Stage::kAllocated, allocation.made});
  finding.life.push_back({Stage::kCaptured, captured});
  finding.life.push_back({Stage::kFreed, main.loss.call});
  if (!allocation.is_pageable()) say_who_owns_it(finding, main);
  return finding;
}

void StaleMemoryRule::say_who_owns_it(Finding& finding, const Stale& stale) const {
  const model::AllocationRef& owner = process_.memory().find(stale.use->region.address);
  const bool is_idle =
      !owner || owner->released ||
      (owner->unmapped && owner->unmapped->find(stale.use->region.address, stale.use->region.address + 1) != nullptr);
  if (is_idle) {
    finding.details.push_back({"nothing is allocated at that address now, so a launch may fault, or may seem to work"});
  } else if (owner->made.serial < stale.loss.call.serial) {
    finding.details.push_back({"the block is back in its allocator's cache, which will hand it to a later allocation"});
  } else {
    finding.details.push_back(
        {fmt::format("the address now belongs to an allocation made at {}, so no error is raised", where(owner->made)),
         owner->made});
    finding.life.push_back({Stage::kReused, owner->made});
  }
}

}  // namespace graphlint::analyzers
