// Hooks for streams, events, synchronisation and captures.
#pragma once

#include "recorder/core/threads.h"
#include "recorder/driver/call.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/contexts.h"
#include "recorder/driver/exceptions.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/pinned_reads.h"
#include "recorder/driver/steps.h"
#include "recorder/driver/unknown_entry_points.h"

namespace graphlint::recorder::hooks {

using Role = events::CallRole;

inline void log_stream_created(CUstream stream, unsigned flags) {
  listeners::on_driver_ready();
  log(events::StreamCreated{handle_of(stream), (flags & CU_STREAM_NON_BLOCKING) != 0, this_thread().context});
}

template <class... Priority>
CUresult create_stream(CUstream* stream, unsigned flags, Priority... priority) {
  DriverCall call(Role::kOther);
  if (call.forward(stream, flags, priority...)) log_stream_created(*stream, flags);
  return call.finish();
}

inline CUresult create_green_stream(CUstream* stream, CUgreenCtx context, unsigned flags, int priority) {
  DriverCall call(Role::kOther);
  if (call.forward(stream, context, flags, priority)) log_stream_created(*stream, flags);
  return call.finish();
}

inline CUresult destroy_stream(CUstream stream) {
  DriverCall call(Role::kOther, {.stream = stream});
  const events::CaptureId abandoned = call.is_recorded() ? capture_begun_on(stream) : events::CaptureId::kNone;
  if (call.is_recorded()) listeners::on_stream_ending(stream);
  if (call.is_recorded()) log(events::StreamDestroyed{handle_of(stream)});
  if (call.forward(stream) && abandoned != events::CaptureId::kNone) forget_capture(abandoned);
  return call.finish();
}

inline CUresult export_event(CUipcEventHandle* shared, CUevent event) {
  DriverCall call(Role::kQuery, {.event = event});
  if (call.forward(shared, event)) log(events::EventShared{handle_of(event)});
  return call.finish();
}

inline CUresult import_event(CUevent* event, CUipcEventHandle shared) {
  DriverCall call(Role::kQuery);
  if (call.forward(event, shared)) log(events::EventShared{handle_of(*event)});
  return call.finish();
}

inline CUresult destroy_event(CUevent event) {
  DriverCall call(Role::kOther, {.event = event});
  if (call.is_recorded()) log(events::EventDestroyed{call.eager_site(), handle_of(event)});
  call.forward(event);
  return call.finish();
}

// Only the external form of a record or a wait becomes a node; the plain form makes edges.
template <class... Flags>
CUresult record_event(CUevent event, CUstream stream, Flags... flags) {
  DriverCall call(Role::kWait, {.event = event});
  CUstream target = call.on(stream);
  if (!call.forward(event, stream, flags...)) return call.finish();
  const auto capture = capture_of(target);
  if (capture && (((flags & CU_EVENT_RECORD_EXTERNAL) != 0) || ...)) {
    log_captured_nodes(call.site(), *capture, std::nullopt);
  } else if (!capture || capture->graph != nullptr) {
    log(events::EventRecorded{handle_of(event), handle_of(target), capture ? capture->id : events::CaptureId::kNone});
  }
  return call.finish();
}

inline CUresult wait_for_event(CUstream stream, CUevent event, unsigned flags) {
  DriverCall call(Role::kWait, {.event = event});
  CUstream target = call.on(stream);
  if (!call.forward(stream, event, flags)) return call.finish();
  const auto capture = capture_of(target);
  if (!capture) {
    log(events::EventAwaited{steps::have_begun() ? call.site() : events::Call{}, handle_of(event), handle_of(target)});
  } else if ((flags & CU_EVENT_WAIT_EXTERNAL) != 0) {
    log_captured_nodes(call.site(), *capture, std::nullopt);
  } else if (capture->graph != nullptr) {
    log(events::EventAwaited{call.site(), handle_of(event), handle_of(target), capture->id});
  }
  return call.finish();
}

inline CUresult record_context_event(void* context, CUevent event) {
  DriverCall call(Role::kWait, {.event = event});
  if (call.forward(context, event)) log(events::EventRecorded{handle_of(event)});
  return call.finish();
}

inline CUresult wait_in_context(void* context, CUevent event) {
  DriverCall call(Role::kWait, {.event = event});
  if (call.forward(context, event)) log(events::EventAwaited{{}, handle_of(event)});
  return call.finish();
}

inline void log_synchronized(DriverCall& call, events::Synchronized synchronized) {
  synchronized.call = call.eager_site();
  pinned_reads::before_wait(synchronized);
  log(synchronized);
  listeners::on_synchronized();
}

// A query that succeeds says as much as a wait.
inline CUresult synchronize_stream(CUstream stream) {
  DriverCall call(Role::kSynchronize);
  const steps::Waiting waiting;
  CUstream target = call.on(stream);
  if (call.forward(stream)) log_synchronized(call, {.stream = handle_of(target)});
  return call.finish();
}

inline CUresult synchronize_event(CUevent event) {
  DriverCall call(Role::kSynchronize, {.event = event});
  const steps::Waiting waiting;
  if (call.forward(event)) log_synchronized(call, {.event = handle_of(event)});
  return call.finish();
}

inline CUresult elapsed_time(float* milliseconds, CUevent start, CUevent end) {
  DriverCall call(Role::kSynchronize, {.event = end});
  if (call.forward(milliseconds, start, end)) {
    for (CUevent event : {start, end}) log_synchronized(call, {.event = handle_of(event)});
  }
  return call.finish();
}

template <class... Context>
CUresult synchronize_context(Context... context) {
  DriverCall call(Role::kSynchronize);
  const steps::Waiting waiting;
  if (call.forward(context...)) {
    events::ContextId id = this_thread().context;
    ((id = context != nullptr ? known_context(context) : id), ...);
    log_synchronized(call, {.context = id});
  }
  return call.finish();
}

inline CUresult destroy_context(CUcontext context) {
  DriverCall call(Role::kOther);
  if (call.is_recorded()) pinned_reads::before_context_ends();
  if (call.forward(context)) log_context_destroyed(call.site(), context);
  return call.finish();
}

inline CUresult release_primary_context(CUdevice device) {
  DriverCall call(Role::kOther);
  if (call.is_recorded()) pinned_reads::before_context_ends();
  if (call.forward(device)) log_contexts_destroyed_on(call.site(), device);
  return call.finish();
}

template <class... Rest>
CUresult start_capture(DriverCall& call, events::CaptureMode mode, bool into_existing_graph, CUstream stream,
                       Rest... rest) {
  CUstream target = call.on(stream);
  const auto run = [&] {
    if (!call.forward(stream, rest...)) return false;
    watch_exceptions();
    watch_unknown_imports();
    listeners::on_capture_began();
    log_capture_began(call.site(), target, mode, into_existing_graph);
    return true;
  };
  listeners::wants_to_run_calls() && call.is_recorded() ? listeners::run_capture_start(std::cref(run))
                                                        : static_cast<void>(run());
  return call.finish();
}

template <class... Mode>
CUresult begin_capture(CUstream stream, Mode... mode) {
  DriverCall call(Role::kBeginCapture);
  return start_capture(call, static_cast<events::CaptureMode>((mode | ... | 0)), false, stream, mode...);
}

inline CUresult begin_capture_to_graph(CUstream stream, CUgraph graph, const CUgraphNode* dependencies,
                                       const CUgraphEdgeData* edges, size_t count, CUstreamCaptureMode mode) {
  DriverCall call(Role::kBeginCapture, {.graph = graph});
  return start_capture(call, static_cast<events::CaptureMode>(mode), true, stream, graph, dependencies, edges, count,
                       mode);
}

inline CUresult end_capture(CUstream stream, CUgraph* graph) {
  DriverCall call(Role::kEndCapture);
  CUstream target = call.on(stream);
  if (call.forward(stream, graph)) log_capture_ended(call.site(), target);
  return call.finish();
}

// For calls that matter only when they fail, so that their signatures need not be known.
template <Role kRole>
CUresult only_failure(AnyArgument a, AnyArgument b, AnyArgument c, AnyArgument d, AnyArgument e, AnyArgument f,
                      AnyArgument g, AnyArgument h, AnyArgument i, AnyArgument j) {
  DriverCall call(kRole);
  call.forward(a, b, c, d, e, f, g, h, i, j);
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
