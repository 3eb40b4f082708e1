#include "analyzers/escapes.h"

#include <algorithm>

#include "model/process.h"

namespace graphlint::analyzers {
namespace {

using model::Stack;

// A backward pass's threads work for whichever thread called backward(), whose frames end their stacks.
bool is_capturing_thread(const model::Capture& capture, const model::Work& work) {
  if (capture.thread == work.thread) return true;
  const Stack* began = capture.began.stack;
  if (!work.action.call.has(&Stack::in_backward_pass) || began == nullptr || began->frames.empty() ||
      work.action.call.stack->frames.empty())
    return false;
  const model::Frame* root = work.action.call.stack->frames.back();
  return root->function == began->frames.back()->function && root->file == began->frames.back()->file;
}

// A library that prepares its own state, such as cuBLAS on its first call or a framework's random generator.
bool is_library_set_up(const model::Work& work) {
  const Stack* stack = work.action.call.stack;
  if (stack == nullptr) return false;

  const auto is_private = [](const model::Use& use) {
    return !use.allocation || use.allocation->made.has(&Stack::in_vendor_library) ||
           use.allocation->kind == model::MemoryKind::kGlobal;
  };
  return stack->in_vendor_library ? std::ranges::all_of(work.action.uses, is_private) : stack->in_graph_machinery;
}

}  // namespace

Escapes::Escapes(const model::Process& process) : open_(process.open_captures()) {}

void Escapes::note(const model::Work& work, const model::Worker& worker) {
  if (work.action.kind == model::NodeKind::kFree) return;
  for (auto entry = open_.rbegin(); entry != open_.rend(); ++entry) {
    const model::Capture& capture = entry->second;
    const bool same_thread = is_capturing_thread(capture, work);
    model::AllocationRef shared = shared_buffer(capture, work, same_thread);
    if (!shared && (!same_thread || is_library_set_up(work))) continue;

    constexpr std::size_t kMostSites = 256;
    std::vector<Escape>& escapes = captures_[capture.number].escapes;
    const auto known = std::ranges::find(escapes, work.action.call.stack,
                                         [](const Escape& escape) { return escape.worker.call.stack; });
    if (known != escapes.end()) {
      known->latest = worker.call;
      if (!known->shared_buffer) known->shared_buffer = std::move(shared);
    } else if (escapes.size() < kMostSites) {
      escapes.push_back({worker, work.stream.name, std::move(shared), worker.call});
    }
    return;
  }
}

void Escapes::note(const model::Launch& launch) {
  if (open_.empty() || launch.failed) return;
  const model::Action action{.kind = model::NodeKind::kChildGraph, .call = launch.call};
  note({action, launch.stream, launch.thread}, model::Worker::launch_of(launch.executable.info().number, launch.call));
}

void Escapes::note(const model::GraphChange& change) {
  const model::Action& action = *change.node.action;
  if (change.kind != model::GraphChange::Kind::kNodeAdded || action.capture == model::CaptureNumber::kNone) return;
  for (const model::Use& use : action.uses) {
    if (use.allocation && use.may_write())
      captures_[action.capture].written[use.allocation->number][use.region.address] = use;
  }
}

std::vector<Escape> Escapes::take(const model::Capture& capture) {
  auto entry = captures_.extract(capture.number);
  return entry ? std::move(entry.mapped().escapes) : std::vector<Escape>{};
}

// Another thread may well pass the same buffer to a non-const parameter without either of them writing it.
model::AllocationRef Escapes::shared_buffer(const model::Capture& capture, const model::Work& work, bool same_thread) {
  const auto& written = captures_[capture.number].written;
  for (const model::Use& use : work.action.uses) {
    if (!use.allocation || use.is_doubtful()) continue;
    if (use.certainty == model::Certainty::kWord && !same_thread) continue;
    if (use.allocation->produced_in == capture.number) return use.allocation;
    const auto touches = written.find(use.allocation->number);
    if (touches == written.end()) continue;
    const auto after = touches->second.lower_bound(model::end_of(use.region));
    if (after == touches->second.begin()) continue;
    const model::Touch& touch = std::prev(after)->second;
    const bool is_certain = same_thread || touch.access == model::Access::kWrite || use.access == model::Access::kRead;
    if (is_certain && model::overlap(touch.region, use.region)) return use.allocation;
  }
  return nullptr;
}

}  // namespace graphlint::analyzers
