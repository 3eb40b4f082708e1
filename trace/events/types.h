// The values that events are made of. Every number here is part of the trace format: add, never renumber.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

// Lists a record's fields in stored order; reading, writing and printing follow from it. New fields go last.
#define GRAPHLINT_FIELDS(...)                              \
  static constexpr const char* kFieldNames = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }          \
  [[nodiscard]] auto fields() const { return std::tie(__VA_ARGS__); }

namespace graphlint::events {

using Address = std::uint64_t;

// Small numbers that the recorder or the sealer hands out, from 1 in each process.
enum class NameId : std::uint32_t { kNone };
enum class FrameId : std::uint32_t { kNone };
enum class StackId : std::uint32_t { kNone };
enum class KernelId : std::uint32_t { kNone };
enum class ThreadId : std::uint32_t { kNone };
enum class ContextId : std::uint32_t { kNone };
enum class CaptureId : std::uint32_t { kNone };
enum class StackFrameId : std::uint32_t { kNone };
enum class PhysicalId : std::uint32_t { kNone };
enum class OperatorId : std::uint32_t { kNone };
enum class LayoutId : std::uint32_t { kNone };
enum class MarkersId : std::uint32_t { kNone };

// The driver's handles. It hands a value out again once its object is gone.
enum class StreamHandle : std::uint64_t { kNone, kLegacy, kPerThread };
enum class EventHandle : std::uint64_t { kNone };
enum class GraphHandle : std::uint64_t { kNone };
enum class NodeHandle : std::uint64_t { kNone };
enum class ExecHandle : std::uint64_t { kNone };
enum class ModuleHandle : std::uint64_t { kNone };

// An allocator's own name for one of its pools.
enum class PoolId : std::uint64_t { kDefault };

// A CUresult. Only the values that carry meaning for a rule are named.
enum class Result : std::uint32_t {
  kSuccess = 0,
  kInvalidValue = 1,
  kIllegalState = 401,
  kIllegalAddress = 700,
  kLaunchFailed = 719,
  kCaptureUnsupported = 900,
  kCaptureInvalidated = 901,
  kCaptureMerge = 902,
  kCaptureUnmatched = 903,
  kCaptureUnjoined = 904,
  kCaptureIsolation = 905,
  kCaptureImplicit = 906,
  kCapturedEvent = 907,
  kCaptureWrongThread = 908,
  kUpdateFailure = 910,
};

// The errors after which the context is unusable, and which any later call may be the first to return.
constexpr bool is_device_fault(Result result) {
  const auto code = static_cast<std::uint32_t>(result);
  return code == 214 || code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
         code == 721;
}

// Equal to CUgraphNodeType.
enum class NodeKind : std::uint8_t {
  kKernel,
  kCopy,
  kMemset,
  kHost,
  kChildGraph,
  kEmpty,
  kEventWait,
  kEventRecord,
  kSemaphoreSignal,
  kSemaphoreWait,
  kAllocation,
  kFree,
  kMemoryOperations,
  kConditional,
  kUnknown = 255,
};

// Equal to CUgraphConditionalNodeType.
enum class ConditionalKind : std::uint8_t { kIf, kWhile, kSwitch };

// Equal to CUstreamCaptureMode.
enum class CaptureMode : std::uint8_t { kGlobal, kThreadLocal, kRelaxed };

enum class MemoryKind : std::uint8_t {
  kDevice,
  kManaged,
  kPinned,
  kRegistered,
  kStreamOrdered,
  kImported,
  kReservation,  // virtual addresses; the memory behind them comes and goes as mappings
  kMapping,
  kGlobal,  // a module's __device__ variable
  kBlock,   // a piece of one of the above, handed out by a framework's or the program's own allocator
  kHeap,
  kStack,
  kGraph,  // made by an allocation node
};

// What a failed call was for, which says what its failure left undone.
enum class CallRole : std::uint8_t {
  kOther,
  kQuery,  // only matters if it broke a capture
  kWork,
  kSynchronize,
  kWait,
  kAllocate,
  kRelease,
  kBeginCapture,
  kEndCapture,
  kMakeGraph,
  kEditGraph,
  kInstantiate,
  kUpdateExec,
  kLaunchGraph,
  kUseExec,
};

// What a recorder could see. A rule that lacks its facts reports a blind spot.
enum class Capability : std::uint8_t {
  kDriver,
  kHostMemory,
  kExceptions,
  kPython,
  kFrameworkBlocks,
  kPinnedContents,
  kWaitCalls
};

enum class Probe : std::uint8_t { kProgress, kValues, kFootprints };

enum class Language : std::uint8_t { kNative, kPython };

struct Call {
  NameId name{};
  StackId stack{};
  GRAPHLINT_FIELDS(name, stack)
};

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  GRAPHLINT_FIELDS(x, y, z)
  bool operator==(const Dim3&) const = default;
};

// Exactly the bytes that a copy or a memset touches: `depth` slices of `height` rows of `width` bytes.
struct Region {
  enum class Direction : std::uint8_t { kRead, kWrite, kSignal };
  enum class Space : std::uint8_t { kUnified, kDevice, kHost };

  Address address = 0;
  std::uint64_t width = 0;
  Direction direction{};
  Space space{};
  std::uint64_t height = 1, pitch = 0, depth = 1, slice_pitch = 0;
  GRAPHLINT_FIELDS(address, width, direction, space, height, pitch, depth, slice_pitch)
  bool operator==(const Region&) const = default;
};

// What one node does. Each kind uses the fields that name it.
struct Operation {
  NodeKind kind = NodeKind::kEmpty;
  KernelId kernel{};
  Dim3 grid{}, block{};
  std::uint32_t shared_bytes = 0;
  std::string parameters{};       // a kernel's arguments, laid out as the device sees them
  std::vector<Region> regions{};  // copy, memset, memory operations; the range of an allocation or a free
  std::uint64_t value = 0;        // a memset's value, a host node's user data, or a ConditionalKind
  EventHandle event{};
  std::vector<GraphHandle> graphs{};  // a child graph, or a conditional node's bodies
  GRAPHLINT_FIELDS(kind, kernel, grid, block, shared_bytes, parameters, regions, value, event, graphs)
  bool operator==(const Operation&) const = default;
};

// An argument of an operator or a kernel, as its schema or its compiler declares it.
struct Declaration {
  enum class Direction : std::uint8_t { kUnknown, kUnused, kRead, kWrite, kReadWrite };

  std::string name{}, type{};
  Direction direction{};
  bool is_indexed = false;  // which of its elements are touched depends on data
  GRAPHLINT_FIELDS(name, type, direction, is_indexed)
};

struct Tensor {
  Address address = 0;  // of its first element
  LayoutId layout{};
  std::uint32_t argument = 0;  // its position in the call, which the members of a list share
  bool is_whole = false;       // it fills its storage, and so is no view of a part
  GRAPHLINT_FIELDS(address, layout, argument, is_whole)
};

// A number that an operator was given.
struct Number {
  enum class Kind : std::uint8_t { kInteger, kReal, kBoolean };

  Kind kind{};
  std::uint64_t bits = 0;  // of a signed integer or a double
  std::uint32_t argument = 0;
  GRAPHLINT_FIELDS(kind, bits, argument)
  bool operator==(const Number&) const = default;
};

// Sums over some elements, so those of neighbouring rows can be added. Each term depends on the element's position in
// its tensor. The last five are the bits of floats, and leave out what is not finite or is beyond 2^55.
struct Fingerprint {
  std::uint32_t hash = 0;
  std::uint32_t squares = 0;
  std::uint32_t first = 0, second = 0, third = 0, fourth = 0;  // each with other random signs
  GRAPHLINT_FIELDS(hash, squares, first, second, third, fourth)
  bool operator==(const Fingerprint&) const = default;
};

// What the values probe found in one operand.
struct OperandValues {
  static constexpr std::uint64_t kMostRows = 64;

  enum class Role : std::uint8_t {
    kRead,
    kWritten,
    kResult,
    kBefore,  // a written one, as it was before
  };
  Address address = 0;
  LayoutId layout{};
  Role role{};
  std::uint32_t argument = 0;    // an operator's argument or result, or the offset in a kernel's arguments
  bool is_exact = false;         // or else the action may have touched any part of it
  std::uint64_t row_size = 0;    // in elements; the last row may be shorter
  std::uint64_t nan_rows = 0;    // a bit for each
  std::uint64_t nan_offset = 0;  // of the first one, in elements
  bool has_infinity = false;
  std::vector<Fingerprint> rows{};  // among fingerprints, none means the last ones of this address and layout
  GRAPHLINT_FIELDS(address, layout, role, argument, is_exact, row_size, nan_rows, nan_offset, has_infinity, rows)
};

struct ActionValues {
  std::uint32_t node = 0;  // in a launch, the number of the node beside which it was read
  std::uint64_t call = 0;  // the operator's, if these are its tensors
  std::vector<OperandValues> operands{};
  GRAPHLINT_FIELDS(node, call, operands)
};

// Bytes that a kernel was seen to touch: `count` pieces of `width` bytes, each `pitch` after the one before.
struct MeasuredRange {
  enum class Use : std::uint8_t { kRead, kWrite, kAtomic };

  Use use{};
  Address address = 0;
  std::uint64_t width = 0, count = 1, pitch = 0;
  GRAPHLINT_FIELDS(use, address, width, count, pitch)
  bool operator==(const MeasuredRange&) const = default;
};

// A word that a kernel read, whose value lies near memory that the program has allocated.
struct LoadedAddress {
  Address from = 0, value = 0;
  GRAPHLINT_FIELDS(from, value)
  auto operator<=>(const LoadedAddress&) const = default;
};

// What a kernel's machine code has in it, whether or not that ran.
struct CodeTraits {
  bool has_polling_loads = false;     // volatile or atomic ones, which see what other kernels write meanwhile
  bool has_fetching_atomics = false;  // whose result it uses
  bool has_unseen_accesses = false;   // tensor copies, textures or surfaces
  GRAPHLINT_FIELDS(has_polling_loads, has_fetching_atomics, has_unseen_accesses)
  bool operator==(const CodeTraits&) const = default;
};

struct KernelFootprint {
  NodeHandle node{};  // in a launch, as it was instantiated
  CodeTraits code{};
  bool is_cut = false;  // some of its ranges or addresses may be missing
  std::vector<MeasuredRange> ranges{};
  std::vector<LoadedAddress> addresses{};
  GRAPHLINT_FIELDS(node, code, is_cut, ranges, addresses)
};

struct Dependency {
  NodeHandle node{};
  bool programmatic = false;
  GRAPHLINT_FIELDS(node, programmatic)
};

}  // namespace graphlint::events
