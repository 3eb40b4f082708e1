#include "tests/support/scenario.h"

#include <algorithm>

#include "analyzers/display.h"

namespace graphlint::test {
namespace {

using events::Region;
using Status = events::CallFailed::CaptureState::Status;

constexpr std::uint64_t kGranule = 512;  // as the driver rounds, so that buffers of such sizes lie back to back

Region region_of(Buffer buffer, Region::Direction direction) {
  return {buffer.address, buffer.size, direction,
          buffer.kind == MemoryKind::kHeap ? Region::Space::kHost : Region::Space::kUnified};
}

}  // namespace

Operation copy(Buffer to, Buffer from) {
  to.size = from.size = std::min(to.size, from.size);
  return {.kind = NodeKind::kCopy,
          .regions = {region_of(from, Region::Direction::kRead), region_of(to, Region::Direction::kWrite)}};
}

Operation memset(Buffer buffer, std::uint64_t rows, std::uint64_t pitch) {
  return {.kind = NodeKind::kMemset,
          .regions = {{buffer.address, buffer.size, Region::Direction::kWrite, {}, rows, pitch}}};
}

Scenario::Scenario(trace::RecordSink* sink, bool reaches_pageable_memory, const std::vector<events::Probe>& probes,
                   analyzers::AnalysisOptions options, const std::string& step)
    : checker_(std::move(options)), sink_(sink != nullptr ? sink : &checker_) {
  using enum events::Capability;
  write(events::RunEnded{events::RunEnded::How::kExited, 0, true});
  write(events::ProcessStarted{
      1,
      "scenario",
      "",
      {kDriver, kHostMemory, kExceptions, kPython, kFrameworkBlocks, kPinnedContents, kWaitCalls},
      probes,
      step});
  write(events::ContextDefined{0, reaches_pageable_memory});
  has_step_ = !step.empty();
  switch_thread(1);
  stream = new_stream();
}

StreamHandle Scenario::new_stream(bool non_blocking) {
  const auto made = new_handle<StreamHandle>();
  write(events::StreamCreated{made, non_blocking, events::ContextId{1}});
  return made;
}

void Scenario::switch_thread(std::uint32_t thread) {
  thread_ = thread;
  write(events::Switched{events::ThreadId{thread}, events::ContextId{1}});
}

EventHandle Scenario::record(StreamHandle on, EventHandle event) {
  if (event == EventHandle::kNone) event = new_handle<EventHandle>();
  const bool is_captured = capture_ && capture_->frontiers.contains(on);
  if (is_captured) capture_->events[event] = capture_->frontiers[on];
  write(events::EventRecorded{event, on, is_captured ? capture_->id : events::CaptureId::kNone});
  return event;
}

void Scenario::wait(StreamHandle waiter, EventHandle event, Line line) {
  if (!capture_ || !capture_->events.contains(event))
    return write(events::EventAwaited{has_step_ ? call("cuStreamWaitEvent", line) : events::Call{}, event, waiter});
  std::vector<NodeHandle>& frontier = capture_->frontiers[waiter];
  for (const NodeHandle node : capture_->events[event]) {
    if (std::ranges::find(frontier, node) == frontier.end()) frontier.push_back(node);
  }
  write(events::EventAwaited{call("cuStreamWaitEvent", line), event, waiter, capture_->id});
}

Buffer Scenario::allocate(std::uint64_t size, MemoryKind kind, Line line) {
  const Buffer place{next_address_, size, kind};
  next_address_ += (size + kGranule - 1) / kGranule * kGranule;
  return allocate_at(place, {}, line);
}

Buffer Scenario::allocate_at(Buffer place, events::PoolId pool, Line line) {
  const bool is_block = place.kind == MemoryKind::kBlock;
  write(events::Allocated{call(is_block ? "" : "cuMemAlloc", line), place.kind, place.address, place.size, pool,
                          is_block});
  return place;
}

Buffer Scenario::block(Buffer place, std::uint64_t pool, Line line) {
  return allocate_at({place.address, place.size, MemoryKind::kBlock}, events::PoolId{pool}, line);
}

Buffer Scenario::host(events::StackFrameId frame) {
  const Buffer buffer{new_handle<Address>(), 32, MemoryKind::kHeap};
  write(events::HostMemorySeen{buffer.address, frame});
  return buffer;
}

void Scenario::free(Buffer buffer, StreamHandle in_stream, Line line) {
  const bool keeps_kind = buffer.kind == MemoryKind::kBlock || buffer.kind == MemoryKind::kHeap ||
                          buffer.kind == MemoryKind::kMapping || buffer.kind == MemoryKind::kReservation;
  write(events::Released{call("cuMemFree", line), keeps_kind ? buffer.kind : MemoryKind::kDevice, buffer.address,
                         buffer.size, in_stream});
}

Operation Scenario::kernel(const std::string& name, const std::vector<Argument>& arguments) {
  events::KernelDefined defined{"_Z" + std::to_string(name.size()) + name, events::ModuleHandle{1}};
  Operation operation{.kind = NodeKind::kKernel};
  for (const Argument& argument : arguments) {
    const std::uint32_t size = argument.mangled_type[0] == 'P' || argument.mangled_type[0] == 'R' ? 8 : 16;
    defined.name += argument.mangled_type;
    defined.parameters.push_back({static_cast<std::uint32_t>(operation.parameters.size()), size});
    operation.parameters.append(size - 8, '\0').append(reinterpret_cast<const char*>(&argument.value), 8);
  }
  const auto [entry, is_new] = kernels_.try_emplace(defined.name, static_cast<events::KernelId>(kernels_.size() + 1));
  if (is_new) write(defined);
  operation.kernel = entry->second;
  return operation;
}

Operation Scenario::plain_kernel(const std::string& name, const std::vector<Address>& words,
                                 const std::vector<events::Declaration>& declarations) {
  events::KernelDefined defined{name, events::ModuleHandle{1}, {}, declarations};
  Operation operation{.kind = NodeKind::kKernel};
  for (const Address word : words) {
    defined.parameters.push_back({static_cast<std::uint32_t>(operation.parameters.size()), sizeof word});
    operation.parameters.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  const auto [entry, is_new] = kernels_.try_emplace(name, static_cast<events::KernelId>(kernels_.size() + 1));
  if (is_new) write(defined);
  operation.kernel = entry->second;
  return operation;
}

Operation Scenario::allocation(Buffer& made) {
  made = {next_address_, 1000};
  next_address_ += 2 * kGranule;
  return {.kind = NodeKind::kAllocation, .regions = {region_of(made, Region::Direction::kSignal)}};
}

Operation Scenario::freeing(Buffer buffer) {
  return {.kind = NodeKind::kFree, .regions = {region_of(buffer, Region::Direction::kSignal)}};
}

NodeHandle Scenario::issue(const Operation& operation, StreamHandle on, Line line) {
  if (on == StreamHandle::kNone) on = stream;
  if (capture_ && capture_->frontiers.contains(on)) {
    const NodeHandle node = add_node(capture_->graph, on, operation, capture_->frontiers[on], line);
    capture_->frontiers[on] = {node};
    return node;
  }
  if (operation.kind == NodeKind::kKernel) {
    write(events::KernelLaunched{call("cuLaunchKernel", line), on, operation.kernel,
                                 model::words_of(operation.parameters)});
  } else {
    write(events::WorkIssued{call("cuMemcpyAsync", line), on, operation.kind, operation.regions});
  }
  return {};
}

void Scenario::copy_synchronously(Buffer to, Buffer from, Line line) {
  write(events::WorkIssued{call("cuMemcpy", line), kLegacy, NodeKind::kCopy, copy(to, from).regions, true});
}

GraphHandle Scenario::begin_capture(Line line) {
  capture_ = {events::CaptureId{++capture_count_}, new_handle<GraphHandle>(), {{stream, {}}}, {}};
  write(events::CaptureBegan{call("cuStreamBeginCapture", line), capture_->id, stream, capture_->graph});
  return capture_->graph;
}

GraphHandle Scenario::end_capture(Line line) {
  if (capture_->is_broken) {
    fail({.role = CallRole::kEndCapture, .result = Result::kCaptureInvalidated, .stream = stream}, line);
    return {};
  }
  write(events::CaptureEnded{call("cuStreamEndCapture", line), capture_->id});
  const GraphHandle graph = capture_->graph;
  capture_.reset();
  return graph;
}

GraphHandle Scenario::capture(const std::function<void()>& work, Line line) {
  begin_capture(line);
  work();
  return end_capture(line);
}

ExecHandle Scenario::graph_of(const Operation& operation, Line line) {
  const GraphHandle graph = capture([&] { issue(operation, {}, line); }, line);
  const ExecHandle exec = instantiate(graph, false, line);
  destroy(graph, line);
  return exec;
}

void Scenario::leave_by_exception(Line line) {
  const events::Call thrown = call("St13runtime_error", line);
  write(events::ExceptionThrown{thrown});
  write(events::ExceptionReached{thrown.stack});
}

GraphHandle Scenario::create_graph(Line line) {
  const auto graph = new_handle<GraphHandle>();
  write(events::GraphCreated{call("cuGraphCreate", line), graph});
  return graph;
}

NodeHandle Scenario::add(GraphHandle graph, const Operation& operation, const std::vector<NodeHandle>& after,
                         Line line) {
  return add_node(graph, {}, operation, after, line);
}

NodeHandle Scenario::add_node(GraphHandle graph, StreamHandle on, const Operation& operation,
                              const std::vector<NodeHandle>& after, Line line) {
  events::NodeAdded added{call("cuLaunchKernel", line), graph, new_handle<NodeHandle>(), on, {}, operation};
  if (!range.empty()) added.range = intern(range);
  for (const NodeHandle node : after) added.dependencies.push_back({node});
  ++node_counts_[graph];
  write(added);
  return added.node;
}

void Scenario::set(NodeHandle node, const Operation& operation, ExecHandle in, Line line) {
  write(events::NodeChanged{call("cuGraphNodeSetParams", line), in, node, operation});
}

ExecHandle Scenario::instantiate(GraphHandle graph, bool auto_free, Line line) {
  if (graph == GraphHandle::kNone) {
    fail({.role = CallRole::kInstantiate, .result = Result::kInvalidValue}, line);
    return {};
  }
  const auto exec = new_handle<ExecHandle>();
  write(events::Instantiated{call("cuGraphInstantiate", line), exec, graph, auto_free, false, node_counts_[graph]});
  return exec;
}

void Scenario::launch(ExecHandle exec, StreamHandle on, Line line) {
  write(events::GraphLaunched{call("cuGraphLaunch", line), exec, on != StreamHandle::kNone ? on : stream});
  if (exec == ExecHandle::kNone) fail({.role = CallRole::kLaunchGraph, .result = Result::kInvalidValue}, line);
}

void Scenario::fail(events::CallFailed failure, Line line) {
  if (failure.call.stack == events::StackId::kNone) failure.call = call("cuCall", line);
  if (capture_ && failure.captures.empty()) {
    const bool is_over = failure.role == CallRole::kEndCapture && failure.stream == stream;
    failure.captures = {{capture_->id, is_over ? Status::kOver : Status::kInvalidated}};
    capture_->is_broken = true;
    if (is_over) capture_.reset();
  }
  write(failure);
}

void Scenario::refuse(CallRole role, events::CallFailed failure) {
  failure.call = last_calls_[thread_];
  failure.role = role;
  if (failure.result == Result::kSuccess) failure.result = Result::kInvalidValue;
  fail(failure);
}

events::NameId Scenario::intern(const std::string& text) {
  const auto [known, is_new] = names_.try_emplace(text, static_cast<events::NameId>(names_.size() + 1));
  if (is_new) write(events::NameDefined{text});
  return known->second;
}

events::StackId Scenario::define_stack(const std::vector<events::FrameDefined>& frames) {
  events::StackDefined stack;
  for (const events::FrameDefined& frame : frames) {
    write(frame);
    stack.frames.push_back(events::FrameId{++frame_count_});
  }
  write(stack);
  return events::StackId{++stack_count_};
}

void Scenario::call_from(const std::vector<events::FrameDefined>& frames) {
  chosen_stack_ = frames.empty() ? events::StackId::kNone : define_stack(frames);
}

events::Call Scenario::call(const char* name, Line line) {
  const events::NameId name_id = intern(name);
  if (chosen_stack_ != events::StackId::kNone) return last_calls_[thread_] = {name_id, chosen_stack_};
  const auto [stack, is_new] = stacks_.try_emplace(line.number);
  if (is_new)
    stack->second = define_stack({{.function = "main", .file = "app.cu", .line = line.number, .module = "app"}});
  return last_calls_[thread_] = {name_id, stack->second};
}

const analyzers::Analysis& Scenario::finish(events::ProcessEnded::How how) {
  if (analysis_) return *analysis_;
  write(events::ProcessEnded{how});
  write(events::TraceEnded{1});
  all_findings_ = analysis_.emplace(checker_.finish()).findings;
  analysis_->findings = analyzers::shown_by_default(all_findings_);
  return *analysis_;
}

std::string Scenario::verdict() { return verdict_without(""); }

std::string Scenario::verdict_without(std::string_view rule) {
  std::vector<analyzers::Finding> open = all_findings();
  std::erase_if(open, [rule](const analyzers::Finding& finding) { return finding.rule->id == rule; });
  std::string all;
  for (const analyzers::Finding& finding : analyzers::shown_by_default(std::move(open)))
    all.append(all.empty() ? "" : ", ").append(name_of(finding.level)).append(" ").append(finding.rule->id);
  return all;
}

std::string Scenario::text() {
  const analyzers::Finding& finding = finish().findings.at(0);
  std::string all = finding.message + "\n" + finding.label + "\n" + finding.help;
  for (const analyzers::Detail& detail : finding.details) all += "\n" + detail.text;
  return all;
}

}  // namespace graphlint::test
