#include "recorder/probes/progress/probe.h"

#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>

#include "recorder/core/log.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/queries.h"
#include "recorder/probes/progress/board.h"
#include "recorder/probes/progress/markers.h"
#include "recorder/probes/progress/watch.h"

namespace graphlint::recorder::progress {
namespace {

using probes::Additions;
using probes::Outline;

struct NodeRange {
  std::size_t first = 0, count = 0;
};

struct MarkedExec {
  Markers markers;
  events::MarkersId id{};
  std::unordered_map<CUgraphNode, NodeRange> inside{};  // of each node that has graphs
};

struct MarkedExecs {
  std::unordered_map<CUgraphExec, std::shared_ptr<const MarkedExec>> by_handle;
};

std::shared_ptr<const MarkedExec> find_marked(CUgraphExec exec) {
  const std::lock_guard lock(recorder_mutex());
  const auto& execs = process_state<MarkedExecs>().by_handle;
  const auto found = execs.find(exec);
  return found != execs.end() ? found->second : nullptr;
}

std::shared_ptr<const MarkedExec> exchange_marked(CUgraphExec exec, std::shared_ptr<const MarkedExec> marked) {
  const std::lock_guard lock(recorder_mutex());
  auto& execs = process_state<MarkedExecs>().by_handle;
  const auto old = execs.extract(exec);
  if (marked) execs[exec] = std::move(marked);
  return old ? old.mapped() : nullptr;
}

// The handle may have been that of an executable which went with its context.
void note_instantiated(CUgraphExec exec, std::shared_ptr<const MarkedExec> marked) {
  if (const auto old = exchange_marked(exec, std::move(marked))) stop_watching_soon(old->id);
}

bool forward_with_markers(const Handover& handover, const Outline& outline, const Markers& markers) {
  Additions additions;
  markers.add_to_whole(outline, additions);
  return additions.result() == CUDA_SUCCESS && handover.forward();
}

// Returns the number of the node after the outline's last.
std::size_t note_inner_graphs(const Outline& outline, std::size_t next, MarkedExec& exec) {
  for (const Outline::Node& node : outline.nodes) {
    const std::size_t first = ++next;
    for (const Outline& inner : node.inner) next = note_inner_graphs(inner, next, exec);
    if (!node.inner.empty()) exec.inside[node.handle] = {first, next - first};
  }
  return next;
}

void log_with_markers(const Handover& handover, events::MarkersId id, std::size_t first,
                      const std::vector<CUgraphNode>& nodes) {
  handover.log();
  events::MarkersAdded added{id, handle_of(*handover.exec), static_cast<std::uint32_t>(first)};
  for (CUgraphNode node : nodes) added.nodes.push_back(handle_of(node));
  log(added);
}

std::string name_of(CUresult result) {
  const char* name = nullptr;
  driver().error_name(result, &name);
  return name != nullptr ? name : "an unknown error";
}

// Returns why not, or nothing.
std::string try_to_instantiate(const Handover& handover, const Outline& outline) {
  MarkedExec exec{{kernels_of_current_context(), {}}};
  if (exec.markers.kernels.result != CUDA_SUCCESS)
    return "its kernels did not load (" + name_of(exec.markers.kernels.result) + ")";
  const std::vector<CUgraphNode> nodes = outline.all_nodes();
  exec.markers.board = probes::take_shared_words(kFirstNodeWord + nodes.size());
  if (exec.markers.board.host.empty()) return "it got no pinned memory";
  exec.id = watch(exec.markers.board);

  if (!forward_with_markers(handover, outline, exec.markers)) {
    stop_watching_soon(exec.id);
    return "the driver refused its markers";
  }
  note_inner_graphs(outline, 0, exec);
  log_with_markers(handover, exec.id, 0, nodes);
  note_instantiated(*handover.exec, std::make_shared<const MarkedExec>(std::move(exec)));
  return "";
}

// Whatever fails with markers is tried again without, so the program gets the answer that it would have had.
void instantiate(const Handover& handover, const Outline& outline) {
  const bool is_for_device = handover.kind == Handover::Kind::kInstantiationForDevice;
  const bool can_have_markers = !outline.nodes.empty() && !outline.has_memory_nodes && !is_for_device;
  const std::string trouble = can_have_markers ? try_to_instantiate(handover, outline) : "";
  if ((can_have_markers && trouble.empty()) || !handover.complete()) return;
  note_instantiated(*handover.exec, nullptr);
  if (!trouble.empty()) {
    report_blind_spot("the progress probe left a graph out, because " + trouble, Loss::kIncomplete);
  } else if (!outline.nodes.empty()) {
    report_blind_spot(is_for_device ? "the progress probe leaves out graphs that can be launched from the device"
                                    : "the progress probe leaves out graphs with allocation or free nodes");
  }
}

// A graph of another size is refused with or without markers, and for the same reason.
void update(const Handover& handover, const Outline& outline, const MarkedExec& exec) {
  const bool is_whole = handover.kind == Handover::Kind::kUpdate;
  const auto child = exec.inside.find(handover.child_node);
  const NodeRange range = is_whole                     ? NodeRange{0, exec.markers.board.host.size() - kFirstNodeWord}
                          : child != exec.inside.end() ? child->second
                                                       : NodeRange{};
  const std::vector<CUgraphNode> nodes = outline.all_nodes();
  if (nodes.size() != range.count || outline.has_memory_nodes) return static_cast<void>(handover.complete());
  {
    Additions additions;
    is_whole ? exec.markers.add_to_whole(outline, additions)
             : exec.markers.add_to_child(outline, range.first, additions);
    if (additions.result() != CUDA_SUCCESS)
      report_blind_spot("the progress probe made an update fail (" + name_of(additions.result()) + ")",
                        Loss::kIncomplete);
    if (!handover.forward()) {
      for (CUgraphNode* blamed : handover.blamed_nodes) {
        if (blamed != nullptr) *blamed = additions.subject_of(*blamed);
      }
      return;
    }
  }
  log_with_markers(handover, exec.id, range.first, nodes);
}

}  // namespace

void complete_with_markers(const Handover& handover) {
  const bool is_new = handover.kind <= Handover::Kind::kInstantiationForDevice;
  const bool is_sound = handover.graph != nullptr && handover.exec != nullptr && !is_being_captured(handover.graph);
  if (is_sound && is_new) return instantiate(handover, Outline(handover.graph));
  if (const auto exec = is_sound ? find_marked(*handover.exec) : nullptr)
    return update(handover, Outline(handover.graph), *exec);
  std::ignore = handover.complete();
}

// Its handle is given up first, because another thread can be handed the same one at once.
void destroy(CUgraphExec exec, const std::function<bool()>& forward) {
  const std::shared_ptr<const MarkedExec> marked = exchange_marked(exec, nullptr);
  if (!forward()) {
    exchange_marked(exec, marked);
  } else if (marked) {
    stop_watching_soon(marked->id);
  }
}

}  // namespace graphlint::recorder::progress
