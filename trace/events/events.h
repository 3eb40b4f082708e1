// Every record of a raw log or a sealed trace. docs/trace-format.md describes how they are stored.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::events {

// A reader skips an unknown kind from this number up, and refuses an unknown kind below it.
constexpr std::uint8_t kFirstSkippableKind = 128;

#define GRAPHLINT_EVENT(number, ...)            \
  static constexpr std::uint8_t kKind = number; \
  GRAPHLINT_FIELDS(__VA_ARGS__)

// ---- The run and its processes

// A process of the job that may have used CUDA, and left no log.
struct LostProcess {
  std::string program{};
  std::string why{};       // "it is statically linked"
  bool used_cuda = false;  // certainly, so the recording is incomplete
  GRAPHLINT_FIELDS(program, why, used_cuda)
};

struct RunEnded {
  enum class How : std::uint8_t { kUnknown, kExited, kSignalled, kInterrupted, kTimedOut };
  How how{};
  std::uint32_t status = 0;  // the exit status or the signal
  bool recorder_loaded = false;
  std::string why_not_loaded{};
  bool left_processes = false;  // that were still running when the program had ended
  std::vector<LostProcess> lost_processes{};
  GRAPHLINT_EVENT(1, how, status, recorder_loaded, why_not_loaded, left_processes, lost_processes)
};

struct ProcessStarted {
  std::uint32_t pid = 0;
  std::string program{};
  std::string rank{};
  std::vector<Capability> capabilities{};
  std::vector<Probe> probes{};
  std::string step{};  // the function or range that the user would like to capture
  GRAPHLINT_EVENT(2, pid, program, rank, capabilities, probes, step)
};

struct ProcessEnded {
  enum class How : std::uint8_t { kCutOff, kFinished, kSizeCap, kWriteFailed };
  How how{};
  bool stopped_by_job = false;  // another process of the job had asked it to end, so being cut off is no accident
  GRAPHLINT_EVENT(3, how, stopped_by_job)
};

// The thread and context of the events that follow.
struct Switched {
  ThreadId thread{};
  ContextId context{};
  GRAPHLINT_EVENT(4, thread, context)
};

struct BlindSpot {
  std::string text{};
  bool incomplete = false;
  GRAPHLINT_EVENT(5, text, incomplete)
};

// ---- Definitions. Each comes before its first use, and ids count up from 1.

struct NameDefined {
  std::string text{};
  GRAPHLINT_EVENT(6, text)
};

struct FrameDefined {
  Language language{};
  std::string function{};
  std::string file{};
  std::uint32_t line = 0;
  std::uint32_t function_line = 0;
  std::string module{};
  std::uint64_t offset = 0;
  std::string package{};  // the installed Python package that the module is part of
  GRAPHLINT_EVENT(7, language, function, file, line, function_line, module, offset, package)
};

struct StackDefined {
  std::vector<FrameId> frames{};  // innermost first
  StackId waiter{};               // the stack that waits for this thread, such as a caller of backward()
  StackId starter{};              // the Python stack that started this thread
  GRAPHLINT_EVENT(8, frames, waiter, starter)
};

struct KernelDefined {
  struct Parameter {
    std::uint32_t offset = 0, size = 0;
    GRAPHLINT_FIELDS(offset, size)
  };
  std::string name{};
  ModuleHandle module{};
  std::vector<Parameter> parameters{};
  std::vector<Declaration> declarations{};  // of its first parameters, where its compiler has told them
  GRAPHLINT_EVENT(9, name, module, parameters, declarations)
};

struct ContextDefined {
  std::uint32_t device = 0;
  bool reaches_pageable_memory = false;
  bool launches_block = false;  // as under CUDA_LAUNCH_BLOCKING=1, so a launch returns its own fault
  GRAPHLINT_EVENT(10, device, reaches_pageable_memory, launches_block)
};

// Raw logs only: sealing turns these two into frames and stacks.
struct CodeLoaded {
  std::string path{};
  Address bias = 0, begin = 0, end = 0;
  std::string build_id{};
  GRAPHLINT_EVENT(11, path, bias, begin, end, build_id)
};

struct RawStackDefined {
  std::vector<Address> return_addresses{};
  std::vector<FrameId> python_frames{};
  StackId waiter{}, starter{};
  GRAPHLINT_EVENT(12, return_addresses, python_frames, waiter, starter)
};

// ---- Streams and their order

struct StreamCreated {
  StreamHandle stream{};
  bool non_blocking = false;
  ContextId context{};
  GRAPHLINT_EVENT(20, stream, non_blocking, context)
};

struct StreamDestroyed {
  StreamHandle stream{};
  GRAPHLINT_EVENT(21, stream)
};

// With no stream, this and EventAwaited concern every stream.
struct EventRecorded {
  EventHandle event{};
  StreamHandle stream{};
  CaptureId capture{};
  GRAPHLINT_EVENT(22, event, stream, capture)
};

struct EventAwaited {
  Call call{};
  EventHandle event{};
  StreamHandle stream{};
  CaptureId capture{};  // the stream's capture after the wait
  GRAPHLINT_EVENT(23, call, event, stream, capture)
};

struct EventDestroyed {
  Call call{};
  EventHandle event{};
  GRAPHLINT_EVENT(24, call, event)
};

// The host learned that a stream, an event or a whole context has finished. One of the three is set.
struct Synchronized {
  StreamHandle stream{};
  EventHandle event{};
  ContextId context{};
  Call call{};  // none if a free did the waiting
  GRAPHLINT_EVENT(25, stream, event, context, call)
};

// ---- Work that runs at once

struct KernelLaunched {
  static constexpr std::uint32_t kLargestStruct = 128;  // whose words are among the scalars, with probes or steps

  struct Word {
    std::uint32_t offset = 0;
    Address value = 0;
    GRAPHLINT_FIELDS(offset, value)
  };
  Call call{};
  StreamHandle stream{};
  KernelId kernel{};
  std::vector<Word> words{};  // the argument words that may be addresses
  Dim3 grid{}, block{};
  std::uint32_t shared_bytes = 0;
  std::vector<Word> scalars{};  // the other arguments of up to 8 bytes, unless they are zero
  GRAPHLINT_EVENT(30, call, stream, kernel, words, grid, block, shared_bytes, scalars)
};

struct WorkIssued {
  Call call{};
  StreamHandle stream{};
  NodeKind kind{};
  std::vector<Region> regions{};
  bool synchronous_api = false;
  GRAPHLINT_EVENT(31, call, stream, kind, regions, synchronous_api)
};

// ---- Memory

struct Allocated {
  Call call{};
  MemoryKind kind{};
  Address address = 0;
  std::uint64_t size = 0;
  PoolId pool{};
  bool pools_own_segments = false;  // so a block that names no pool belongs to that of its segment
  NameId allocator{};               // of a block, as its adapter calls itself
  PhysicalId physical{};            // what a mapping shows, from this offset on
  std::uint64_t physical_offset = 0;
  GRAPHLINT_EVENT(40, call, kind, address, size, pool, pools_own_segments, allocator, physical, physical_offset)
};

struct Released {
  Call call{};
  MemoryKind kind{};  // kDevice stands for whatever the driver allocated at that address
  Address address = 0;
  std::uint64_t size = 0;     // mappings and heap blocks only
  StreamHandle stream{};      // stream-ordered frees only
  bool by_collector = false;  // a garbage collector released it, at whichever line was running
  GRAPHLINT_EVENT(41, call, kind, address, size, stream, by_collector)
};

// The next node refers to this ordinary host memory, which lies in a stack frame if one is given.
struct HostMemorySeen {
  Address address = 0;
  StackFrameId frame{};
  GRAPHLINT_EVENT(42, address, frame)
};

// Pinned memory no longer holds what it held when the executable was last launched, or last looked at since. With no
// executable, that goes for the latest eager copy from this address.
struct PinnedMemoryChanged {
  static constexpr std::uint64_t kWordBytes = 4, kWatchedBytes = 64 * kWordBytes;
  ExecHandle exec{};
  Address address = 0;
  std::uint64_t words = 0;  // behind a kernel's pointer, a bit for each that changed; 0 for the source of a copy
  GRAPHLINT_EVENT(144, exec, address, words)
};

struct StackFrameChanged {
  StackFrameId frame{};
  bool live = false;
  GRAPHLINT_EVENT(43, frame, live)
};

struct PoolChanged {
  enum class State : std::uint8_t { kPrivate, kDestroyed, kIdsUnavailable };
  Call call{};
  PoolId pool{};
  State state{};
  GRAPHLINT_EVENT(44, call, pool, state)
};

struct ModuleUnloaded {
  Call call{};
  ModuleHandle module{};
  GRAPHLINT_EVENT(45, call, module)
};

struct ContextDestroyed {
  Call call{};
  ContextId context{};
  GRAPHLINT_EVENT(46, call, context)
};

// ---- Captures

struct CaptureBegan {
  Call call{};
  CaptureId capture{};
  StreamHandle stream{};
  GraphHandle graph{};
  CaptureMode mode{};
  bool into_existing_graph = false;
  NameId range{};  // the open NVTX ranges
  GRAPHLINT_EVENT(50, call, capture, stream, graph, mode, into_existing_graph, range)
};

struct CaptureEnded {
  Call call{};
  CaptureId capture{};
  GRAPHLINT_EVENT(51, call, capture)
};

// Logged only while the thread is capturing. The call's name is the exception's type.
struct ExceptionThrown {
  Call call{};
  GRAPHLINT_EVENT(52, call)
};

// The thread's latest exception has travelled up to this stack.
struct ExceptionReached {
  StackId stack{};
  GRAPHLINT_EVENT(53, stack)
};

// ---- Graphs

struct GraphCreated {
  Call call{};
  GraphHandle graph{};
  GRAPHLINT_EVENT(60, call, graph)
};

struct GraphDestroyed {
  Call call{};
  GraphHandle graph{};
  GRAPHLINT_EVENT(61, call, graph)
};

// A clone, or the copy that a child node keeps. Copies of nested graphs are logged first.
struct GraphCopied {
  struct Pair {
    NodeHandle original{}, copy{};
    GraphHandle child{};
    GRAPHLINT_FIELDS(original, copy, child)
  };
  Call call{};
  GraphHandle original{}, copy{};
  bool embedded = false;
  std::vector<Pair> nodes{};
  GRAPHLINT_EVENT(62, call, original, copy, embedded, nodes)
};

struct NodeAdded {
  Call call{};
  GraphHandle graph{};
  NodeHandle node{};
  StreamHandle stream{};  // set when the node was captured
  std::vector<Dependency> dependencies{};
  Operation operation{};
  NameId range{};
  GRAPHLINT_EVENT(63, call, graph, node, stream, dependencies, operation, range)
};

struct NodeChanged {
  Call call{};
  ExecHandle exec{};  // none when the graph itself was changed
  NodeHandle node{};
  Operation operation{};
  GRAPHLINT_EVENT(64, call, exec, node, operation)
};

struct NodeRemoved {
  Call call{};
  NodeHandle node{};
  GRAPHLINT_EVENT(65, call, node)
};

struct EdgeChanged {
  Call call{};
  Dependency from{};
  NodeHandle to{};
  bool added = false;
  GRAPHLINT_EVENT(66, call, from, to, added)
};

// ---- Executable graphs

struct Instantiated {
  Call call{};
  ExecHandle exec{};
  GraphHandle graph{};
  bool auto_free = false;
  bool device_launch = false;
  std::uint64_t node_count = 0;  // the driver's own count, to cross-check the model
  GRAPHLINT_EVENT(70, call, exec, graph, auto_free, device_launch, node_count)
};

struct ExecUpdated {
  Call call{};
  ExecHandle exec{};
  GraphHandle graph{};
  GRAPHLINT_EVENT(71, call, exec, graph)
};

struct NodeEnabled {
  Call call{};
  ExecHandle exec{};
  NodeHandle node{};
  bool enabled = false;
  GRAPHLINT_EVENT(72, call, exec, node, enabled)
};

struct ExecDestroyed {
  Call call{};
  ExecHandle exec{};
  GRAPHLINT_EVENT(73, call, exec)
};

struct GraphLaunched {
  Call call{};
  ExecHandle exec{};
  StreamHandle stream{};
  GRAPHLINT_EVENT(74, call, exec, stream)
};

// Frees, destructions and graph launches are logged before they are forwarded, so this may take one back.
struct CallFailed {
  struct CaptureState {
    enum class Status : std::uint8_t { kOver, kActive, kInvalidated };  // equal to CUstreamCaptureStatus
    CaptureId capture{};
    Status status{};
    GRAPHLINT_FIELDS(capture, status)
  };
  Call call{};
  CallRole role{};
  Result result{};
  NameId result_name{};
  StreamHandle stream{};
  EventHandle event{};
  GraphHandle graph{};
  ExecHandle exec{};
  NodeHandle node{};
  std::uint32_t reason = 0;              // a CUgraphExecUpdateResult or CUgraphInstantiateResult
  std::vector<CaptureState> captures{};  // the driver's verdict on the thread's captures, after the failure
  std::vector<NodeKind> work{};          // what it was to run, add or set, if anything: at most one
  std::string driver_message{};          // from the driver's error log
  bool by_collector = false;             // a garbage collector made the call, at whichever line was running
  GRAPHLINT_EVENT(80, call, role, result, result_name, stream, event, graph, exec, node, reason, captures, work,
                  driver_message, by_collector)
};

struct Named {
  Address buffer = 0;
  std::uint64_t graph = 0;  // a graph's or an executable graph's handle
  std::string name{};
  GRAPHLINT_EVENT(128, buffer, graph, name)
};

// A thread makes no more calls, so what is kept for it can go.
struct ThreadEnded {
  ThreadId thread{};
  GRAPHLINT_EVENT(129, thread)
};

// Another process can record this event, or wait for it.
struct EventShared {
  EventHandle event{};
  GRAPHLINT_EVENT(130, event)
};

// Kernels can change this node's arguments, or turn it off, without a call that the host makes.
struct NodeMadeUpdatable {
  NodeHandle node{};
  GRAPHLINT_EVENT(131, node)
};

// ---- What a framework knows about its work

struct OperatorDefined {
  std::string name{}, overload{};
  std::vector<Declaration> arguments{};
  GRAPHLINT_EVENT(132, name, overload, arguments)
};

struct LayoutDefined {
  std::string type{};
  std::uint32_t item_bytes = 0;
  std::vector<std::uint64_t> sizes{}, strides{};  // in items
  GRAPHLINT_EVENT(133, type, item_bytes, sizes, strides)
};

// The thread's work and failures are this operator's, until the next of these or an OperatorLeft.
struct OperatorEntered {
  OperatorId op{};
  std::uint64_t call = 0;  // the same when it goes on after an operator that it called
  std::vector<Tensor> tensors{};
  std::vector<Number> numbers{};
  std::vector<Address> blocks{};  // that it has allocated so far
  bool has_opaque = false;        // an argument holds memory that could not be described
  StackId forward{};              // in a backward pass under the values probe, the call that it is the gradient of
  // If `call` is 0: what to add to the number of the process's previous one. Unlike numbers, these repeat in a loop.
  std::uint64_t call_step = 0;
  GRAPHLINT_EVENT(134, op, call, tensors, numbers, blocks, has_opaque, forward, call_step)
};

struct OperatorLeft {
  std::vector<Tensor> results{};
  GRAPHLINT_EVENT(135, results)
};

// The thread's work is this module's from now on.
struct ModuleEntered {
  NameId model{};  // the class of the outermost module
  NameId path{};   // from there, as in layers.7.down
  GRAPHLINT_EVENT(136, model, path)
};

// A parameter or a buffer of a model.
struct TensorNamed {
  Tensor tensor{};
  NameId name{};
  GRAPHLINT_EVENT(137, tensor, name)
};

// An operator whose tensors are all the host's is about to write one. In a capture or a step it is logged if that
// tensor is older than that, and elsewhere if a capture has written the same.
struct HostTensorWritten {
  Call call{};
  OperatorId op{};
  Tensor written{};
  std::vector<Address> operands{};  // of all its tensors
  GRAPHLINT_EVENT(143, call, op, written, operands)
};

// ---- The step that the user would like to capture

// A call inside another on the same thread is not logged.
struct StepBegan {
  StackId stack{};
  bool is_range = false;
  GRAPHLINT_EVENT(145, stack, is_range)
};

struct StepEnded {
  std::uint64_t nanosecond_count = 0, waiting_count = 0;  // in all, and of those in waits and copies
  GRAPHLINT_EVENT(146, nanosecond_count, waiting_count)
};

// A function or a range that has begun twice, while the step has launched nothing.
struct StepOffered {
  std::string name{};
  bool is_range = false;
  GRAPHLINT_EVENT(147, name, is_range)
};

// Python code in the step asks its framework whether it is being captured.
struct CaptureAsked {
  StackId stack{};
  GRAPHLINT_EVENT(149, stack)
};

// An optimiser runs in the step, and its settings would make it refuse a capture.
struct OptimiserUncapturable {
  Call call{};  // whose name is the optimiser's class
  GRAPHLINT_EVENT(148, call)
};

// ---- Tests

// pytest began a test, in this process or in the one that started it. It holds for all threads, until the next.
struct TestEntered {
  static constexpr std::size_t kLongestText = 2048;
  std::string test{};           // its id; empty between tests
  std::string allowed_rules{};  // by its markers, separated by commas
  GRAPHLINT_EVENT(150, test, allowed_rules)
};

// ---- What the probes add and see

// Follows the instantiation, the update or the change of a child graph in which probes were added, and numbers the
// nodes.
struct MarkersAdded {
  MarkersId markers{};  // one for each executable
  ExecHandle exec{};
  std::uint32_t first = 0;  // the number of the first one
  std::vector<NodeHandle> nodes{};
  GRAPHLINT_EVENT(138, markers, exec, first, nodes)
};

// Where an executable stands, until the next of these for it.
struct ProgressSeen {
  MarkersId markers{};
  std::uint64_t launch = 0;              // how many have begun
  std::vector<std::uint32_t> running{};  // the markers of the nodes that have begun and not ended
  std::uint32_t seconds = 0;             // for which nothing has changed; 0 unless that is long enough for a stall
  GRAPHLINT_EVENT(139, markers, launch, running, seconds)
};

// The values probe reads the operands of the thread's latest launch, operator or other work. These count up from 1.
struct ValuesAsked {
  static constexpr std::size_t kMostUnanswered = 1 << 16;
  ExecHandle exec{};
  std::uint64_t call = 0;
  std::uint32_t earlier = 0;  // how far back the first one lies that may still get an answer
  GRAPHLINT_EVENT(140, exec, call, earlier)
};

// The answer, in an order that the work can have run in. A large launch has several. Without fingerprints, it lists
// only the actions that met a NaN, is left out if there are none, and is a pattern. Those count up from 1.
struct ValuesSeen {
  std::uint64_t request_count = 0;  // the number of the ValuesAsked
  bool has_fingerprints = false;
  std::vector<ActionValues> actions{};
  GRAPHLINT_EVENT(141, request_count, has_fingerprints, actions)
};

// An answer that equals an earlier pattern.
struct ValuesRepeated {
  std::uint64_t request_count = 0;
  std::uint32_t pattern = 0;
  GRAPHLINT_EVENT(142, request_count, pattern)
};

// What the kernels of the executable's latest launch touched, or with no executable the thread's latest kernel.
struct FootprintsSeen {
  ExecHandle exec{};
  std::vector<KernelFootprint> kernels{};
  bool has_faulted = false;  // so only the addresses are left
  GRAPHLINT_EVENT(151, exec, kernels, has_faulted)
};

// ---- The end

// The last record of a sealed trace; a trace without it was cut off.
struct TraceEnded {
  std::uint32_t processes = 0;
  GRAPHLINT_EVENT(13, processes)
};

using AllEvents =
    std::tuple<RunEnded, ProcessStarted, ProcessEnded, Switched, BlindSpot, NameDefined, FrameDefined, StackDefined,
               KernelDefined, ContextDefined, CodeLoaded, RawStackDefined, TraceEnded, StreamCreated, StreamDestroyed,
               EventRecorded, EventAwaited, EventDestroyed, Synchronized, KernelLaunched, WorkIssued, Allocated,
               Released, HostMemorySeen, StackFrameChanged, PoolChanged, ModuleUnloaded, ContextDestroyed, CaptureBegan,
               CaptureEnded, ExceptionThrown, ExceptionReached, GraphCreated, GraphDestroyed, GraphCopied, NodeAdded,
               NodeChanged, NodeRemoved, EdgeChanged, Instantiated, ExecUpdated, NodeEnabled, ExecDestroyed,
               GraphLaunched, CallFailed, Named, ThreadEnded, EventShared, NodeMadeUpdatable, OperatorDefined,
               LayoutDefined, OperatorEntered, OperatorLeft, ModuleEntered, TensorNamed, MarkersAdded, ProgressSeen,
               ValuesAsked, ValuesSeen, ValuesRepeated, HostTensorWritten, PinnedMemoryChanged, StepBegan, StepEnded,
               StepOffered, OptimiserUncapturable, CaptureAsked, TestEntered, FootprintsSeen>;

}  // namespace graphlint::events
