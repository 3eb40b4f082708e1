#include "analyzers/stale_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "model/process.h"
#include "model/unmapped_ranges.h"

namespace graphlint::analyzers {
namespace {

using model::MemoryKind;
using Stage = LifeEvent::Stage;
using Stale = StaleMemoryRule::Stale;

// No call releases a stack frame, so the line to fix is the one that captured its address.
const model::Call& call_to_fix(const Stale& stale) {
  return stale.loss.allocation->kind == MemoryKind::kStack ? stale.node->action->call : stale.loss.call;
}

template <class T>
void keep_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Level level_of(model::Evidence evidence) {
  if (evidence >= model::Evidence::kDeclared) return Level::kError;
  return evidence >= model::Evidence::kWord ? Level::kWarning : Level::kNote;
}

std::optional<model::Loss> loss_to(const model::Executable& executable, const model::Node& node,
                                   const model::Use& use) {
  if (!use.allocation) return std::nullopt;
  if (const auto& own = use.allocation->graph_memory;
      own && (own->owner == executable.source().number || own->owner == executable.info().number)) {
    return std::nullopt;
  }
  // A kernel that cannot reach the memory at all is host-pointer-in-kernel's to report.
  if (node.action->kernel != nullptr && use.allocation->is_pageable() && !node.action->reaches_pageable_memory)
    return std::nullopt;
  return model::loss_of(use);
}

void StaleMemoryRule::on_launch(model::Launch& launch) {
  const bool may_be_repaired = !launch.changes.edits.empty() && afflicted_.contains(&launch.executable);
  if ((launch.changes.resources || may_be_repaired) && !launch.executable.is_out_of_date) examine(launch);
  if (afflicted_.empty()) return;
  const auto afflicted = afflicted_.find(&launch.executable);
  if (afflicted == afflicted_.end()) return;
  for (Replays* replays : afflicted->second.replays) ++replays->count;
  launch.explained |= afflicted->second.is_serious;
  launch.executable.condemned |= afflicted->second.is_serious;
}

void StaleMemoryRule::on_executable_retired(const model::Executable& executable, bool /*destroyed*/) {
  afflicted_.erase(&executable);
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

void StaleMemoryRule::examine(const model::Launch& launch) {
  const model::Executable& executable = launch.executable;
  std::map<std::uint64_t, std::vector<Stale>> by_call;
  model::for_each_use(executable.graph(), [&](const model::Node& node, const model::Use& use) {
    const auto loss = loss_to(executable, node, use);
    if (!loss || !concerns(*use.allocation)) return;
    const Stale stale{&node, &use, *loss};
    by_call[call_to_fix(stale).serial].push_back(stale);
  });
  if (by_call.empty()) {
    afflicted_.erase(&executable);
    return;
  }

  Afflicted& afflicted = afflicted_[&executable];
  const auto reported_before = std::exchange(afflicted, {}).reported;
  std::set<Finding*> pictured;
  for (auto& [serial, stale] : by_call) {
    std::ranges::stable_sort(stale, std::greater(), [](const Stale& one) { return one.use->evidence; });
    const Level level = level_of(stale.front().use->evidence);
    const auto known = reported_before.find(serial);
    Finding* finding = known != reported_before.end() && known->second->level >= level
                           ? known->second
                           : &findings_.report(rule_, level, call_to_fix(stale.front()),
                                               [&, &stale = stale] { return make_finding(launch, stale); });
    afflicted.reported[serial] = finding;
    afflicted.is_serious |= level != Level::kNote;
    if (level == Level::kNote && finding->level != Level::kNote) continue;

    Replays& replays = replays_[finding];
    if (replays.graphs.empty()) replays = {0, launch.call, name_of(executable.info()), {}};
    replays.graphs.insert(executable.info().number);
    afflicted.replays.push_back(&replays);
    // One line can free many buffers, as when a whole model is replaced.
    if (known != reported_before.end() || finding->picture.graph->info != executable.graph().info) continue;
    pictured.insert(finding);
    for (const Stale& one : stale) {
      finding->picture.nodes.push_back(one.node->id);
      finding->picture.stale_buffers.push_back(one.use->allocation->number);
    }
  }
  keep_distinct(afflicted.replays);
  for (Finding* finding : pictured) {
    keep_distinct(finding->picture.nodes);
    keep_distinct(finding->picture.stale_buffers);
  }
}

Finding StaleMemoryRule::make_finding(const model::Launch& launch, const std::vector<Stale>& stale) const {
  const Stale& main = stale.front();
  const model::Action& action = *main.node->action;
  const model::Allocation& allocation = *main.use->allocation;
  const model::Worker worker = worker_of(*main.node);
  Finding finding{.anchor = allocation.made, .picture = {.graph = launch.executable.snapshot()}};
  const std::string more = stale.size() > 1 ? fmt::format(" (and {})", count_of(stale.size() - 1, "more use")) : "";
  finding.details.push_back(
      {fmt::format("{} {}, {}{}", describe(worker), describe_access(worker, *main.use), origin_of(*main.node), more),
       action.call});
  if (main.use->evidence == model::Evidence::kEndPointer) {
    finding.details.push_back({"that address is also the end of another of its buffers, so it may never be followed"});
  }
  if (main.use->evidence == model::Evidence::kPadding) {
    finding.details.push_back({"in other launches that word points at free memory, so it is probably padding"});
  }
  if (action.kernel != nullptr) finding.kernels.push_back(action.kernel);

  if (allocation.made.stack != nullptr) finding.life.push_back({Stage::kAllocated, allocation.made});
  finding.life.push_back({Stage::kCaptured, action.call});
  finding.life.push_back({Stage::kFreed, main.loss.call});
  if (!allocation.is_pageable()) say_who_owns_it(finding, main);
  finding.life.push_back({Stage::kLaunched, launch.call});
  word(finding, name_of(launch.executable.info()), main);
  return finding;
}

void StaleMemoryRule::say_who_owns_it(Finding& finding, const Stale& stale) const {
  const model::AllocationRef& owner = process_.memory().find(stale.use->region.address);
  const bool is_idle =
      !owner || owner->released ||
      (owner->unmapped && owner->unmapped->find(stale.use->region.address, stale.use->region.address + 1) != nullptr);
  if (is_idle) {
    finding.details.push_back(
        {"nothing is allocated at that address now, so the launch may fault, or may seem to work"});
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
