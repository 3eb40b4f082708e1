// What is true of one process after each event.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/graph_store.h"
#include "model/memory.h"
#include "model/observer.h"
#include "model/process_facts.h"
#include "model/symbols.h"

namespace graphlint::model {

class Process {
 public:
  // Its graphs are numbered from `first_graph`.
  Process(ProcessFacts& facts, Symbols& symbols, const UserCode& user_code, std::uint32_t first_graph);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void add_observer(Observer& observer) {
    for (auto* list : {&observers_, &allocation_observers_, &work_observers_, &launch_observers_})
      list->push_back(&observer);
  }

  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] const std::map<events::CaptureId, Capture>& open_captures() const { return captures_; }
  [[nodiscard]] const ProcessFacts& facts() const { return facts_; }
  void note_blind_spot(const std::string& text, bool incomplete = false);

  // Takes every event between ProcessStarted and ProcessEnded.
  template <class Event>
  void apply(const Event& event) {
    // A launch is logged before it is made, so only the next event says whether it failed.
    constexpr bool kIsDefinition =
        Event::kKind >= events::NameDefined::kKind && Event::kKind <= events::ContextDefined::kKind;
    if constexpr (!std::is_same_v<Event, events::CallFailed> && !kIsDefinition) {
      if (pending_launch_) complete_launch(false);
    }
    on(event);
  }

  void finish(events::ProcessEnded::How how);

 private:
  struct Event {
    Clock clock;
    std::shared_ptr<Resource> resource;  // once a node needs it
    bool captured = false;
    events::CaptureId capture{};
    StreamName stream;
    std::uint64_t nodes_before = 0;
  };

  struct Tombstone {
    Call destroyed;
    std::shared_ptr<const GraphInfo> graph;
  };

  struct PendingLaunch {
    Call call;
    events::ExecHandle exec;
    events::StreamHandle stream;
  };

  // process.cpp
  void on(const events::Switched& switched);
  void on(const events::ThreadEnded& ended);
  void on(const events::BlindSpot& spot);
  void on(const events::NameDefined& name) { symbols_.define(name); }
  void on(const events::FrameDefined& frame) { symbols_.define(frame, user_code_); }
  void on(const events::StackDefined& stack) { symbols_.define(stack); }
  void on(const events::KernelDefined& kernel) { symbols_.define(kernel); }
  void on(const events::ContextDefined& context);
  void on(const events::Allocated& allocated);
  void on(const events::Released& released);
  void on(const events::HostMemorySeen& seen) { memory_.note_host_memory(seen); }
  void on(const events::StackFrameChanged& change) { memory_.set_frame_live(change, call({})); }
  void on(const events::PoolChanged& change);
  void on(const events::ModuleUnloaded& unloaded);
  void on(const events::ContextDestroyed& destroyed);
  void on(const events::Named& named);
  static void on(const events::EventShared& /*shared*/) {}
  static void on(const events::NodeMadeUpdatable& /*node*/) {}
  void attribute_to_capture(const AllocationRef& block);
  Call call(events::Call logged) { return {symbols_.find(logged.name), symbols_.find(logged.stack), ++serial_}; }

  // process_streams.cpp
  void on(const events::StreamCreated& created) { timeline_.create(created); }
  void on(const events::StreamDestroyed& destroyed) { timeline_.destroy(destroyed.stream); }
  void on(const events::EventRecorded& recorded);
  void on(const events::EventAwaited& awaited);
  void on(const events::EventDestroyed& destroyed);
  void on(const events::Synchronized& synchronized);
  void on(const events::KernelLaunched& launched);
  void on(const events::WorkIssued& issued);
  Stream& enter(events::StreamHandle handle);
  void run_work(Stream& stream);
  void wait_as_copy_does(const events::WorkIssued& issued, Stream& stream, const Clock& before);

  // process_captures.cpp
  void on(const events::CaptureBegan& began);
  void on(const events::CaptureEnded& ended);
  void on(const events::ExceptionThrown& thrown);
  void on(const events::ExceptionReached& reached);
  void note_captured_wait(Capture& capture, const events::EventAwaited& awaited);
  void close_capture(events::CaptureId id, Capture::Ending ending);
  Capture* capture_of_this_thread();
  Capture* capture_of_stream(StreamName stream);

  // process_graphs.cpp
  void on(const events::GraphCreated& created);
  void on(const events::GraphDestroyed& destroyed);
  void on(const events::GraphCopied& copied);
  void on(const events::NodeAdded& added);
  void on(const events::NodeChanged& changed);
  void on(const events::NodeRemoved& removed);
  void on(const events::EdgeChanged& changed);
  std::shared_ptr<GraphInfo> new_graph(GraphInfo::Origin origin, const Call& call);
  std::shared_ptr<Action> make_action(const events::Operation& operation, const Call& call);
  void bind_graph_memory(Action& action, const events::Operation& operation, std::uint32_t graph);
  void embed(GraphStore::NodePlace place, const events::Operation& operation);
  void note_change(GraphStore::NodePlace place, GraphChange::Kind kind, const Call& call);
  void note_consumed(GraphStore::Entry& entry, std::uint32_t by);
  void put_to_use(GraphInfo& info);
  void retire(GraphStore::Entry& entry);

  // process_executables.cpp
  void on(const events::Instantiated& instantiated);
  void on(const events::ExecUpdated& updated);
  void on(const events::NodeEnabled& enabled);
  void on(const events::ExecDestroyed& destroyed);
  void on(const events::GraphLaunched& launched) {
    pending_launch_ = {call(launched.call), launched.exec, launched.stream};
  }
  void change_executable_node(const events::NodeChanged& changed);
  bool complete_launch(bool failed);
  void run_launch(Executable& executable, Stream& stream, const Call& call);
  Executable* find(events::ExecHandle handle);
  void retire(events::ExecHandle handle);

  // process_failures.cpp
  void on(const events::CallFailed& failed);
  std::shared_ptr<Failure> describe(const events::CallFailed& failed);
  void note_fault(const Failure& failure);
  Capture* capture_to_blame(const events::CallFailed& failed, const Failure& failure);
  bool blame_capture(const events::CallFailed& failed, const std::shared_ptr<Failure>& failure);
  bool blame_handle(const events::CallFailed& failed, const Call& call);
  void report_bad_handle(BadHandle::Kind kind, std::uint64_t handle, const Call& use, bool driver_refused);
  void bury(std::uint64_t handle, Tombstone tombstone);

  template <class... Parameters, class... Arguments>
  void notify(void (Observer::*event)(Parameters...), Arguments&&... arguments) {
    for (Observer* observer : observers_) (observer->*event)(arguments...);
  }

  // For the events that come by the million: an observer that turns out not to override one is not called again.
  template <class Parameter, class Argument>
  static void notify_interested(std::vector<Observer*>& observers, void (Observer::*event)(Parameter),
                                Argument& argument) {
    std::erase_if(observers, [&](Observer* observer) {
      (observer->*event)(argument);
      return observer->take_indifference();
    });
  }

  ProcessFacts& facts_;
  Symbols& symbols_;
  const UserCode& user_code_;
  std::vector<Observer*> observers_, allocation_observers_, work_observers_, launch_observers_;
  std::uint64_t serial_ = 0;
  Timeline::Place place_;
  std::vector<events::ContextDefined> contexts_;

  Memory memory_;
  bool infers_pools_ = false;
  std::unordered_map<events::ThreadId, std::vector<AllocationRef>> last_released_;  // in case the free fails
  std::unordered_map<events::ModuleHandle, std::shared_ptr<Resource>> modules_;

  Timeline timeline_;
  Hazards hazards_;
  std::unordered_map<events::EventHandle, Event> events_;
  Work work_;
  std::vector<Epoch> last_eager_work_;  // by stream slot

  std::map<events::CaptureId, Capture> captures_;
  std::uint64_t capture_count_ = 0;

  GraphStore graphs_;
  std::uint32_t first_graph_;
  std::uint32_t graphs_put_to_use_ = 0;
  std::shared_ptr<GraphInfo> last_embedded_;  // copied for the child node that comes next
  std::unordered_map<events::ExecHandle, std::shared_ptr<Executable>> executables_;
  std::vector<std::shared_ptr<Executable>> destroyed_in_flight_;
  std::optional<PendingLaunch> pending_launch_;
  Epoch last_launch_epoch_;

  std::unordered_map<std::uint64_t, Tombstone> tombstones_, older_tombstones_;
  std::shared_ptr<Failure> left_graph_unset_, left_executable_unset_;
  std::uint64_t last_bad_handle_ = UINT64_MAX;
  bool has_faulted_ = false;
};

}  // namespace graphlint::model
