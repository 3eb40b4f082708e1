// The open captures. The driver is asked whether a call was captured and into which node; nothing is simulated.
#pragma once

#include <cuda.h>

#include <optional>
#include <span>
#include <vector>

#include "trace/events/events.h"

namespace graphlint::recorder {

struct CaptureView {
  events::CaptureId id{};
  CUstream stream = nullptr;
  CUgraph graph = nullptr;                // null once the capture is invalidated
  std::span<const CUgraphNode> frontier;  // valid until the next call on the stream
};

bool any_capture_is_open();
bool this_thread_is_capturing();

bool is_being_captured(CUgraph graph);

// Nothing if the stream is not being captured.
std::optional<CaptureView> capture_of(CUstream stream);

void log_capture_began(events::Call call, CUstream stream, events::CaptureMode mode, bool into_existing_graph);
void log_capture_ended(events::Call call, CUstream stream);

// Logs what the call just added to the capture. `operation` is what one new node does; if the driver made
// several, or one of another kind, they are read back instead.
void log_captured_nodes(events::Call call, const CaptureView& capture, std::optional<events::Operation> operation);

// For nodes that the program adds or removes by hand in a graph under capture.
void note_node_logged(CUgraph graph, CUgraphNode node);
void note_node_removed(CUgraphNode node);

// The state of this thread's captures after a failure; `ended` is the stream whose capture the call tried to end.
std::vector<events::CallFailed::CaptureState> poll_open_captures(CUstream ended);

// The stream of an abandoned capture may be destroyed, and must not be asked about afterwards.
events::CaptureId capture_begun_on(CUstream stream);
void forget_capture(events::CaptureId id);

// For a forked child.
void forget_captures();

}  // namespace graphlint::recorder
