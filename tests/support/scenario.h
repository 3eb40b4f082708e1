// Writes the trace that a program would leave, so that a test reads like the program that it stands for.
// Each call's source line is the test's own.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/check_trace.h"

namespace graphlint::test {

using events::Address;
using events::CallRole;
using events::EventHandle;
using events::ExecHandle;
using events::GraphHandle;
using events::MemoryKind;
using events::NodeHandle;
using events::NodeKind;
using events::Operation;
using events::Result;
using events::StreamHandle;

constexpr StreamHandle kLegacy = StreamHandle::kLegacy;

struct Line {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Line(int line = __builtin_LINE()) : number(static_cast<std::uint32_t>(line)) {}
  std::uint32_t number;
};

struct Buffer {
  Address address = 0;
  std::uint64_t size = 0;
  MemoryKind kind = MemoryKind::kDevice;

  [[nodiscard]] Buffer part(std::uint64_t offset, std::uint64_t bytes) const { return {address + offset, bytes, kind}; }
  [[nodiscard]] Buffer end() const { return part(size, 0); }
};

struct Argument {
  Address value;
  const char* mangled_type;
};
inline Argument reads(Buffer buffer) { return {buffer.address, "PKi"}; }
inline Argument writes(Buffer buffer) { return {buffer.address, "Pi"}; }
inline Argument by_reference(Buffer buffer) { return {buffer.address, "RK7Functor"}; }
inline Argument in_struct(Buffer buffer) { return {buffer.address, "4View"}; }

Operation copy(Buffer to, Buffer from);
Operation memset(Buffer buffer, std::uint64_t rows = 1, std::uint64_t pitch = 0);

class Scenario {
 public:
  // With a sink, the records go there and are not checked.
  explicit Scenario(trace::RecordSink* sink = nullptr, bool reaches_pageable_memory = false,
                    const std::vector<events::Probe>& probes = {},
                    analyzers::AnalysisOptions options = {.keep_graphs = analyzers::KeepGraphs::kYes},
                    const std::string& step = "");

  StreamHandle stream{};  // non-blocking; where work goes unless another is named
  std::string range;      // the open NVTX ranges, joined by '/'

  // The stack of the calls that follow, innermost first. With none, each call's is the test's own line again.
  void call_from(const std::vector<events::FrameDefined>& frames);
  void call_again_from(events::StackId stack) { chosen_stack_ = stack; }

  void enter_test(const std::string& id, const std::string& allowed_rules = "") {
    write(events::TestEntered{id, allowed_rules});
  }

  StreamHandle new_stream(bool non_blocking = true);
  void switch_thread(std::uint32_t thread);
  EventHandle record(StreamHandle on, EventHandle event = {});
  void wait(StreamHandle waiter, EventHandle event, Line line = {});
  void wait(StreamHandle waiter, StreamHandle other, Line line = {}) { wait(waiter, record(other), line); }
  void synchronize(StreamHandle which) { write(events::Synchronized{.stream = which}); }
  void wait_here(Line line = {}, const char* name = "cuStreamSynchronize") {
    write(events::Synchronized{.stream = stream, .call = call(name, line)});
  }
  void synchronize() { write(events::Synchronized{.context = events::ContextId{1}}); }

  Buffer allocate(std::uint64_t size = 1000, MemoryKind kind = MemoryKind::kDevice, Line line = {});
  Buffer allocate_at(Buffer place, events::PoolId pool = {}, Line line = {});
  Buffer block(Buffer place, std::uint64_t pool = 0, Line line = {});
  Buffer host(events::StackFrameId frame = {});
  void free(Buffer buffer, StreamHandle in_stream = {}, Line line = {});

  Operation kernel(const std::string& name, const std::vector<Argument>& arguments);
  // One with no signature, whose compiler has declared the first of its 8-byte arguments.
  Operation plain_kernel(const std::string& name, const std::vector<Address>& words,
                         const std::vector<events::Declaration>& declarations = {});
  Operation allocation(Buffer& made);
  static Operation freeing(Buffer buffer);

  // Runs at once, or becomes a node if the stream is being captured.
  NodeHandle issue(const Operation& operation, StreamHandle on = {}, Line line = {});
  void copy_synchronously(Buffer to, Buffer from, Line line = {});

  GraphHandle begin_capture(Line line = {});
  GraphHandle end_capture(Line line = {});
  GraphHandle capture(const std::function<void()>& work, Line line = {});
  ExecHandle graph_of(const Operation& operation, Line line = {});
  void leave_by_exception(Line line = {});

  GraphHandle create_graph(Line line = {});
  NodeHandle add(GraphHandle graph, const Operation& operation, const std::vector<NodeHandle>& after = {},
                 Line line = {});
  void set(NodeHandle node, const Operation& operation, ExecHandle in = {}, Line line = {});
  void enable(NodeHandle node, ExecHandle in, bool enabled, Line line = {}) {
    write(events::NodeEnabled{call("cuGraphNodeSetEnabled", line), in, node, enabled});
  }
  void destroy(GraphHandle graph, Line line = {}) {
    write(events::GraphDestroyed{call("cuGraphDestroy", line), graph});
  }

  ExecHandle instantiate(GraphHandle graph, bool auto_free = false, Line line = {});
  void update(ExecHandle exec, GraphHandle graph, Line line = {}) {
    write(events::ExecUpdated{call("cuGraphExecUpdate", line), exec, graph});
  }
  void launch(ExecHandle exec, StreamHandle on = {}, Line line = {});
  void destroy(ExecHandle exec, Line line = {}) {
    write(events::ExecDestroyed{call("cuGraphExecDestroy", line), exec});
  }

  // A failure that breaks the open capture, unless it says otherwise. Ending the capture then fails too.
  void fail(events::CallFailed failure, Line line = {});

  // The driver refuses the call that this thread logged last.
  void refuse(CallRole role, events::CallFailed failure = {});

  events::NameId intern(const std::string& text);
  events::Call call(const char* name, Line line = {});
  template <class Event>
  void write(const Event& event) {
    sink_->write(event);
  }
  template <class Handle>
  Handle new_handle() {
    return Handle{next_handle_ += 64};
  }

  // Ends the process. The findings are those that would be shown with no policy.
  const analyzers::Analysis& finish(events::ProcessEnded::How how = events::ProcessEnded::How::kFinished);

  // One for each identity, those that others explain included.
  const std::vector<analyzers::Finding>& all_findings() { return finish(), all_findings_; }

  // What is shown once every finding of this rule has been accepted.
  std::string verdict_without(std::string_view rule);

  // "error stale-address", or several such joined by commas; empty if there is none.
  std::string verdict();
  std::uint32_t line() { return finish().findings.at(0).call.location()->line; }

  // All that the first finding says.
  std::string text();

 private:
  struct OpenCapture {
    events::CaptureId id;
    GraphHandle graph;
    std::map<StreamHandle, std::vector<NodeHandle>> frontiers;
    std::map<EventHandle, std::vector<NodeHandle>> events;
    bool is_broken = false;
  };

  NodeHandle add_node(GraphHandle graph, StreamHandle on, const Operation& operation,
                      const std::vector<NodeHandle>& after, Line line);

  events::StackId define_stack(const std::vector<events::FrameDefined>& frames);

  analyzers::Checker checker_;
  trace::RecordSink* sink_;
  std::optional<analyzers::Analysis> analysis_;
  std::vector<analyzers::Finding> all_findings_;
  bool has_step_ = false;
  std::uint32_t thread_ = 0;
  std::map<std::uint32_t, events::Call> last_calls_;  // by thread
  std::map<std::string, events::NameId, std::less<>> names_;
  std::map<std::string, events::KernelId> kernels_;
  std::map<std::uint32_t, events::StackId> stacks_;
  events::StackId chosen_stack_{};
  std::uint32_t frame_count_ = 0, stack_count_ = 0;
  std::map<GraphHandle, std::uint64_t> node_counts_;
  std::optional<OpenCapture> capture_;
  std::uint32_t capture_count_ = 0;
  std::uint64_t next_handle_ = 0x560000000000;
  Address next_address_ = 0x7f0000000000;
};

}  // namespace graphlint::test
