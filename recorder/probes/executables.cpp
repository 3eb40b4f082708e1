#include "recorder/probes/executables.h"

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "recorder/core/log.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/driver/captures.h"
#include "recorder/probes/commands.h"
#include "recorder/probes/progress/board.h"
#include "recorder/probes/progress/markers.h"
#include "recorder/probes/progress/watch.h"
#include "recorder/probes/values/launches.h"

namespace graphlint::recorder::probes {
namespace {

struct NodeRange {
  std::size_t first = 0, count = 0;
};

struct ProbedExec {
  events::MarkersId id{};
  std::size_t node_count = 0;
  std::optional<progress::Markers> markers{};
  std::shared_ptr<values::Plan> plan{};
  std::unordered_map<CUgraphNode, NodeRange> inside{};  // of each node that has graphs
};

struct ProbedExecs {
  std::unordered_map<CUgraphExec, std::shared_ptr<const ProbedExec>> by_handle;
  std::uint32_t count = 0;
};

events::MarkersId next_id() {
  const std::lock_guard lock(recorder_mutex());
  return events::MarkersId{++process_state<ProbedExecs>().count};
}

std::shared_ptr<const ProbedExec> find_probed(CUgraphExec exec) {
  const std::lock_guard lock(recorder_mutex());
  const auto& execs = process_state<ProbedExecs>().by_handle;
  const auto found = execs.find(exec);
  return found != execs.end() ? found->second : nullptr;
}

std::shared_ptr<const ProbedExec> exchange_probed(CUgraphExec exec, std::shared_ptr<const ProbedExec> probed) {
  values::set_plan(exec, probed ? probed->plan : nullptr);
  const std::lock_guard lock(recorder_mutex());
  auto& execs = process_state<ProbedExecs>().by_handle;
  const auto old = execs.extract(exec);
  if (probed) execs[exec] = std::move(probed);
  return old ? old.mapped() : nullptr;
}

// The handle may have been that of an executable which went with its context.
void note_instantiated(CUgraphExec exec, std::shared_ptr<const ProbedExec> probed) {
  if (const auto old = exchange_probed(exec, std::move(probed))) progress::stop_watching_soon(old->id);
}

// Forwards the call while the graph has the probes' nodes. `first` is the number of its first node.
bool forward_with_probes(const Handover& handover, const Outline& outline, const ProbedExec& exec, std::size_t first) {
  std::optional<values::Draft> draft;
  std::vector<Fitter> fitters;
  if (exec.markers) fitters.emplace_back([&exec](const Site& site) { return exec.markers->at(site); });
  if (exec.plan) {
    draft.emplace(*exec.plan, first, outline.all_nodes());
    fitters.emplace_back([&draft](const Site& site) { return draft->fit(site); });
  }
  Additions additions(outline);
  const bool counts_launches = exec.markers && handover.kind != Handover::Kind::kChildUpdate;
  CUgraphNode start = counts_launches ? additions.add({outline.graph, {}}, exec.markers->at_start()) : nullptr;
  fit_sites(outline, first, start, fitters, additions);
  if (additions.result() != CUDA_SUCCESS) {
    if (handover.kind == Handover::Kind::kInstantiation) return false;
    report_blind_spot("a probe made an update fail (" + name_of(additions.result()) + ")", Loss::kIncomplete);
  }
  if (handover.forward()) {
    if (draft) draft->commit();
    return true;
  }
  for (CUgraphNode* blamed : handover.blamed_nodes) {
    if (blamed != nullptr) *blamed = additions.subject_of(*blamed);
  }
  return false;
}

// Returns the number of the node after the outline's last.
std::size_t note_inner_graphs(const Outline& outline, std::size_t next, ProbedExec& exec) {
  for (const Outline::Node& node : outline.nodes) {
    const std::size_t first = ++next;
    for (const Outline& inner : node.inner) next = note_inner_graphs(inner, next, exec);
    if (!node.inner.empty()) exec.inside[node.handle] = {first, next - first};
  }
  return next;
}

void log_with_numbers(const Handover& handover, events::MarkersId id, std::size_t first,
                      const std::vector<CUgraphNode>& nodes) {
  handover.log();
  events::MarkersAdded added{id, handle_of(*handover.exec), static_cast<std::uint32_t>(first)};
  for (CUgraphNode node : nodes) added.nodes.push_back(handle_of(node));
  log(added);
}

std::string why_not_loaded(CUresult result) { return "their kernels did not load (" + name_of(result) + ")"; }

// Returns why not, or nothing.
std::string try_to_instantiate(const Handover& handover, const Outline& outline) {
  const std::vector<CUgraphNode> nodes = outline.all_nodes();
  ProbedExec exec{next_id(), nodes.size()};
  if (is_wanted(events::Probe::kProgress)) {
    exec.markers = {progress::kernels_of_current_context(), nullptr};
    if (exec.markers->kernels.result != CUDA_SUCCESS) return why_not_loaded(exec.markers->kernels.result);
    exec.markers->board = take_shared_words(progress::kFirstNodeWord + nodes.size());
    if (!exec.markers->board) return "they got no pinned memory";
  }
  if (is_wanted(events::Probe::kValues)) {
    const values::Kernels kernels = values::kernels_of_current_context();
    if (kernels.result != CUDA_SUCCESS) return why_not_loaded(kernels.result);
    exec.plan = values::Plan::make(kernels, nodes);
    if (!exec.plan) return "too many executables are alive";
  }
  if (!forward_with_probes(handover, outline, exec, 0)) return "the driver refused their nodes";
  note_inner_graphs(outline, 0, exec);
  log_with_numbers(handover, exec.id, 0, nodes);
  if (exec.markers) progress::watch(exec.id, exec.markers->board);
  note_instantiated(*handover.exec, std::make_shared<const ProbedExec>(std::move(exec)));
  return "";
}

// Whatever fails with probes is tried again without, so the program gets the answer that it would have had.
void instantiate(const Handover& handover, const Outline& outline) {
  const bool can_be_probed = !outline.nodes.empty() && handover.kind != Handover::Kind::kInstantiationForDevice;
  const std::string trouble = can_be_probed ? try_to_instantiate(handover, outline) : "";
  if ((can_be_probed && trouble.empty()) || !handover.complete()) return;
  note_instantiated(*handover.exec, nullptr);
  if (!trouble.empty()) {
    report_blind_spot("the probes left a graph out, because " + trouble, Loss::kIncomplete);
  } else if (!outline.nodes.empty()) {
    report_blind_spot("the probes leave out graphs that can be launched from the device");
  }
}

// A graph of another size is refused with or without probes, and for the same reason.
void update(const Handover& handover, const Outline& outline, const ProbedExec& exec) {
  const auto child = exec.inside.find(handover.child_node);
  const NodeRange range = handover.kind == Handover::Kind::kUpdate ? NodeRange{0, exec.node_count}
                          : child != exec.inside.end()             ? child->second
                                                                   : NodeRange{};
  const std::vector<CUgraphNode> nodes = outline.all_nodes();
  if (nodes.size() != range.count) return static_cast<void>(handover.complete());
  if (forward_with_probes(handover, outline, exec, range.first))
    log_with_numbers(handover, exec.id, range.first, nodes);
}

}  // namespace

void complete_with_probes(const Handover& handover) {
  const bool is_new = handover.kind <= Handover::Kind::kInstantiationForDevice;
  const bool is_sound = handover.graph != nullptr && handover.exec != nullptr && !is_being_captured(handover.graph);
  if (is_sound && is_new) return instantiate(handover, Outline(handover.graph));
  if (const auto exec = is_sound ? find_probed(*handover.exec) : nullptr)
    return update(handover, Outline(handover.graph), *exec);
  std::ignore = handover.complete();
}

// Its handle is given up first, because another thread can be handed the same one at once.
void destroy(CUgraphExec exec, const std::function<bool()>& forward) {
  const std::shared_ptr<const ProbedExec> probed = exchange_probed(exec, nullptr);
  if (!forward()) {
    exchange_probed(exec, probed);
  } else if (probed) {
    progress::stop_watching_soon(probed->id);
  }
}

}  // namespace graphlint::recorder::probes
