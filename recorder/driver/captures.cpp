#include "recorder/driver/captures.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <utility>

#include "recorder/core/flat_map.h"
#include "recorder/core/log.h"
#include "recorder/core/ranges.h"
#include "recorder/core/stacks.h"
#include "recorder/core/threads.h"
#include "recorder/driver/nodes.h"
#include "recorder/driver/operations.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

using Status = events::CallFailed::CaptureState::Status;

struct OpenCapture {
  events::CaptureId id;
  cuuint64_t driver_id;
  CUstream stream;
  CUgraph graph;
  events::ThreadId thread;
  FlatMap<bool> logged_nodes{};

  bool& is_logged(CUgraphNode node) { return logged_nodes[address_of(node) | 1U]; }

  // The per-thread stream's handle means another stream in every other thread.
  [[nodiscard]] bool is_reachable() const { return stream != CU_STREAM_PER_THREAD || thread == this_thread().id; }
};

struct Captures {
  std::list<OpenCapture> open;
  std::uint32_t count = 0;
};

struct DriverView {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  CUgraph graph = nullptr;
  const CUgraphNode* frontier = nullptr;
  size_t frontier_size = 0;
};

constinit std::atomic<int> open_count = 0;

DriverView ask_driver(CUstream stream) {
  DriverView view;
  const CUgraphEdgeData* edges = nullptr;
  const CUresult result =
      driver().capture_info.function != nullptr
          ? driver().capture_info(stream, &view.status, &view.id, &view.graph, &view.frontier, &edges,
                                  &view.frontier_size)
          : driver().capture_info_v2(stream, &view.status, &view.id, &view.graph, &view.frontier, &view.frontier_size);
  if (result != CUDA_SUCCESS) return {};
  return view.status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? view : DriverView{.status = view.status};
}

template <class Predicate>
OpenCapture* find_open(Predicate predicate) {
  auto& open = process_state<Captures>().open;
  const auto found = std::ranges::find_if(open, predicate);
  return found != open.end() ? &*found : nullptr;
}

void close_capture(events::CaptureId id) {
  process_state<Captures>().open.remove_if([id](const OpenCapture& capture) {
    if (capture.id != id) return false;
    --open_count;
    return true;
  });
}

// True the first time that a node is seen.
bool claim(events::CaptureId id, CUgraphNode node) {
  const std::lock_guard lock(recorder_mutex());
  OpenCapture* capture = find_open([id](const OpenCapture& open) { return open.id == id; });
  return capture != nullptr && !std::exchange(capture->is_logged(node), true);
}

// The same, but only if the node has no new dependencies either.
bool claim_alone(events::CaptureId id, CUgraphNode node, const std::vector<events::Dependency>& dependencies) {
  const std::lock_guard lock(recorder_mutex());
  OpenCapture* capture = find_open([id](const OpenCapture& open) { return open.id == id; });
  const auto is_old = [capture](events::Dependency dependency) {
    return capture->is_logged(driver_node(dependency.node));
  };
  return capture != nullptr && std::ranges::all_of(dependencies, is_old) &&
         !std::exchange(capture->is_logged(node), true);
}

bool has_kind(CUgraphNode node, events::NodeKind kind) {
  CUgraphNodeType type{};
  return driver().node_type(node, &type) == CUDA_SUCCESS && static_cast<events::NodeKind>(type) == kind;
}

}  // namespace

bool any_capture_is_open() { return open_count.load(std::memory_order_relaxed) != 0; }

bool this_thread_is_capturing() {
  const std::lock_guard lock(recorder_mutex());
  return find_open([](const OpenCapture& open) { return open.thread == this_thread().id; }) != nullptr;
}

bool is_being_captured(CUgraph graph) {
  const std::lock_guard lock(recorder_mutex());
  return find_open([graph](const OpenCapture& capture) { return capture.graph == graph; }) != nullptr;
}

std::optional<CaptureView> capture_of(CUstream stream) {
  if (!any_capture_is_open() || stream == CU_STREAM_LEGACY) return std::nullopt;
  const DriverView view = ask_driver(stream);
  if (view.status == CU_STREAM_CAPTURE_STATUS_NONE) return std::nullopt;
  const std::lock_guard lock(recorder_mutex());
  const OpenCapture* capture =
      find_open([&view](const OpenCapture& open) { return open.driver_id == view.id && open.graph == view.graph; });
  if (capture == nullptr) return CaptureView{.stream = stream, .frontier = {}};
  return CaptureView{capture->id, stream, view.graph, {view.frontier, view.frontier_size}};
}

void log_capture_began(events::Call call, CUstream stream, events::CaptureMode mode, bool into_existing_graph) {
  note_graphs_exist();
  const DriverView view = ask_driver(stream);
  const std::vector<CUgraphNode> existing = into_existing_graph ? nodes_of(view.graph) : std::vector<CUgraphNode>{};
  const events::NameId range = open_ranges();

  const std::lock_guard lock(recorder_mutex());
  Captures& captures = process_state<Captures>();
  const auto id = static_cast<events::CaptureId>(++captures.count);
  captures.open.push_front({id, view.id, stream, view.graph, this_thread().id});
  for (CUgraphNode node : existing) captures.open.front().is_logged(node) = true;
  ++open_count;
  locked::log(
      events::CaptureBegan{call, id, handle_of(stream), handle_of(view.graph), mode, into_existing_graph, range});
}

void log_capture_ended(events::Call call, CUstream stream) {
  const std::lock_guard lock(recorder_mutex());
  const OpenCapture* capture =
      find_open([stream](const OpenCapture& open) { return open.stream == stream && open.is_reachable(); });
  if (capture == nullptr) return;
  locked::log(events::CaptureEnded{call, capture->id});
  close_capture(capture->id);
}

void log_captured_nodes(events::Call call, const CaptureView& capture, std::optional<events::Operation> operation) {
  // Nearly every call is a launch that makes one node.
  if (operation && operation->kind == events::NodeKind::kKernel && capture.frontier.size() == 1) {
    CUgraphNode node = capture.frontier.front();
    if (auto dependencies = dependencies_of(node); claim_alone(capture.id, node, dependencies))
      return log_node_added(call, capture.graph, node, capture.stream, std::move(dependencies), std::move(*operation));
  }

  struct Found {
    CUgraphNode node;
    std::vector<events::Dependency> dependencies;
    std::size_t visited = 0;
  };
  // Depth first from the frontier, so that each new node comes after the new nodes that it depends on.
  std::vector<Found> path, ordered;
  for (CUgraphNode newest : capture.frontier) {
    if (claim(capture.id, newest)) path.push_back({newest, dependencies_of(newest)});
    while (!path.empty()) {
      Found& top = path.back();
      if (top.visited == top.dependencies.size()) {
        ordered.push_back(std::move(top));
        path.pop_back();
      } else if (CUgraphNode next = driver_node(top.dependencies[top.visited++].node); claim(capture.id, next)) {
        path.push_back({next, dependencies_of(next)});
      }
    }
  }
  for (Found& found : ordered) {
    const bool is_described = operation && ordered.size() == 1 && has_kind(found.node, operation->kind);
    log_node_added(call, capture.graph, found.node, capture.stream, std::move(found.dependencies),
                   is_described ? *operation : operation_of(found.node));
  }
}

void note_node_logged(CUgraph graph, CUgraphNode node) {
  if (!any_capture_is_open()) return;
  const std::lock_guard lock(recorder_mutex());
  for (OpenCapture& capture : process_state<Captures>().open) {
    if (capture.graph == graph) capture.is_logged(node) = true;
  }
}

void note_node_removed(CUgraphNode node) {
  const std::lock_guard lock(recorder_mutex());
  for (OpenCapture& capture : process_state<Captures>().open) capture.is_logged(node) = false;
}

std::vector<events::CallFailed::CaptureState> poll_open_captures(CUstream ended) {
  std::vector<std::pair<events::CaptureId, CUstream>> reachable;
  {
    const std::lock_guard lock(recorder_mutex());
    for (const OpenCapture& capture : process_state<Captures>().open) {
      // Another thread may end its capture and destroy the stream at any moment, so that one is not asked about.
      const bool is_ours = capture.thread == this_thread().id || capture.stream == ended;
      if (is_ours && capture.is_reachable()) reachable.emplace_back(capture.id, capture.stream);
    }
  }
  std::vector<events::CallFailed::CaptureState> states;
  for (const auto& [id, stream] : reachable) {
    states.push_back({id, static_cast<Status>(ask_driver(stream).status)});
    if (states.back().status != Status::kOver) continue;
    const std::lock_guard lock(recorder_mutex());
    close_capture(id);
  }
  return states;
}

events::CaptureId capture_begun_on(CUstream stream) {
  if (!any_capture_is_open()) return {};
  const std::lock_guard lock(recorder_mutex());
  const OpenCapture* capture = find_open([stream](const OpenCapture& open) { return open.stream == stream; });
  return capture != nullptr ? capture->id : events::CaptureId::kNone;
}

void forget_capture(events::CaptureId id) {
  const std::lock_guard lock(recorder_mutex());
  close_capture(id);
}

void forget_captures() { open_count = 0; }

}  // namespace graphlint::recorder
