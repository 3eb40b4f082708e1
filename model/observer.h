// What the model tells its analyzers. They see each thing once, as it happens, and can change none of it.
#pragma once

#include <utility>

#include "model/capture.h"
#include "model/conflict.h"
#include "model/measurement.h"
#include "model/reading.h"

namespace graphlint::model {

struct Launch {
  const Executable& executable;
  Call call;
  const Stream& stream;
  events::ThreadId thread{};
  const Executable::Changes& changes;
  bool failed = false;
};

struct GraphChange {
  enum class Kind : std::uint8_t { kParameters, kNodeAdded, kNodeRemoved, kEdge };
  const GraphInfo& graph;
  Kind kind{};
  const Node& node;
  Call call;
};

// An operator that ran on the CPU, and wrote a tensor.
struct HostEffect {
  Call call;
  const Operator& op;
  Tensor tensor;
  const Capture* capture = nullptr;  // that its thread had open
};

// Pinned memory has changed since the executable's last launch, or else since the last eager copy from that address.
struct PinnedChange {
  const Executable* executable = nullptr;
  Address address = 0;
  std::uint64_t words = 0;  // as in events::PinnedMemoryChanged
};

// One call of the step that the user would like to capture.
struct Step {
  Call began;
  events::ThreadId thread{};
  bool is_range = false;  // or else the innermost Python frame is its function's

  // Once it has ended.
  bool is_whole = false;
  std::uint64_t nanoseconds = 0, waiting_nanoseconds = 0;
};

// An event is recorded or awaited outside any capture.
struct EventUse {
  Call call;  // of a wait
  StreamName stream;
  events::EventHandle event{};
  bool is_wait = false;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_allocation(const Allocation& /*allocation*/) { is_indifferent_ = true; }
  virtual void on_work(const Work& /*work*/) { is_indifferent_ = true; }
  // The host waited for the GPU, or asked and found it done.
  virtual void on_wait(const Call& /*call*/) { is_indifferent_ = true; }
  virtual void on_host_effect(const HostEffect& /*effect*/) {}
  virtual void on_pinned_change(const PinnedChange& /*change*/) {}

  virtual void on_step_ended(const Step& /*step*/) {}
  virtual void on_step_offered(const events::StepOffered& /*offered*/) {}
  virtual void on_uncapturable_optimiser(const Call& /*call*/) {}
  virtual void on_capture_asked(const Call& /*call*/) {}

  // These two come while any thread is in a step.
  virtual void on_release_in_step(const Allocation& /*allocation*/) {}
  virtual void on_event_in_step(const EventUse& /*use*/) {}

  virtual void on_capture_closed(const Capture& /*capture*/) {}
  virtual void on_graph_changed(const GraphChange& /*change*/) {}

  // Its present state went into an instantiation, an update, a clone or a child node.
  virtual void on_graph_consumed(const GraphInfo& /*graph*/) {}

  // It was destroyed, its capture failed, or its process ended. Not a snapshot.
  virtual void on_graph_retired(const Graph& /*graph*/) {}

  virtual void on_instantiated(const Executable& /*executable*/) {}

  // `node` is null for an update of the whole graph.
  virtual void on_updated(const Executable& /*executable*/, const Node* /*node*/) {}

  // Before the launch takes effect on graph allocations and on the timeline.
  virtual void on_launch(const Launch& /*launch*/) { is_indifferent_ = true; }
  virtual void on_executable_retired(const Executable& /*executable*/, bool /*destroyed*/) {}

  // Some time after the work itself, and after the readings of all that it depends on.
  virtual void on_reading(const Reading& /*reading*/) {}

  // Right after the work. With the footprints probe, eager copies and memsets come this way too.
  virtual void on_measured(const std::shared_ptr<const Measurement>& /*measurement*/) {}
  virtual void on_conflict(const Conflict& /*conflict*/) {}

  // Failures that belong to a capture come with it instead, and those that follow from others not at all.
  virtual void on_failure(const Failure& /*failure*/, const Executable* /*executable*/) {}
  virtual void on_bad_handle(const BadHandle& /*handle*/) {}
  virtual void on_fault(const Fault& /*fault*/) {}
  virtual void on_process_end() {}

 private:
  friend class Observers;
  bool is_indifferent_ = false;  // the last call went to one of the defaults that say so
};

}  // namespace graphlint::model
