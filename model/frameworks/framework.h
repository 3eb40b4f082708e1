// What graphlint knows about a framework: its frames, generated code, kernels, allocators and advice. Each has one
// file here, and is named nowhere else in the checker.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/call.h"
#include "model/kernel.h"
#include "model/operator.h"

namespace graphlint::model {

// What a rule wants to tell the user. The rule has the words for CUDA C++, and a framework may have better ones.
enum class Advice : std::uint8_t {
  kEndCaptureOnEveryPath,
  kForkStream,
  kJoinStream,
  kOrderStreams,
  kOrderBlockReuse,
  kCaptureOnOwnThread,
  kAvoidAllocation,
  kAvoidWait,
  kCaptureCopy,
  kNestGraph,
  kKeepForwardStream,
  kKeepBuffer,
  kReserveLargest,
  kKeepHostBuffer,
  kKeepSavedBuffers,
  kGiveCaptureOwnPool,
  kCaptureOnce,
  kKeepValueOnDevice,
  kFixResultShape,
  kMakeOnDevice,
  kUseCurrentStream,
  kMakeCapturable,
  kPassNumberInMemory,
  kIndexOnDevice,
  kPadShapes,
  kChooseOnDevice,
  kAvoidRefresh,
  kGraphEveryPiece,
};

struct Framework {
  using Names = std::vector<std::string_view>;

  // Its code is never the user's.
  Names packages{};
  Names modules{};     // prefixes of shared libraries
  Names namespaces{};  // prefixes of native functions
  Names headers{};     // parts of paths
  Names generated{};   // parts of the paths of Python files that it writes

  // Code that is the user's by its path, and yet no line to fix.
  bool (*is_tooling)(const events::FrameDefined& frame) = nullptr;

  // Whether a frame shows that the call came through it. It can also set the stack's other traits.
  bool (*read_frame)(const Frame& frame, Stack& stack) = nullptr;

  // Corrects what a signature seems to say about a parameter.
  void (*read_parameter)(std::string_view kernel, Parameter& parameter) = nullptr;

  // Whether the operator is its own. If so, it settles how each argument is touched.
  bool (*read_operator)(Operator& op) = nullptr;

  // For an argument whose direction that left unknown, because it depends on the call.
  Access (*access_in)(const OperatorCall& call, const events::Declaration& argument) = nullptr;

  // Whether a call of its own operator draws random numbers.
  bool (*is_random)(const OperatorCall& call) = nullptr;

  // For a generic kernel, the template argument that says what it computes.
  std::string_view (*operation_of)(std::string_view signature) = nullptr;

  // An allocator of its own that the frame belongs to, which takes memory from the driver and hands it out in pieces.
  struct Allocator {
    std::string_view name;
    bool has_adapter = false;
  };
  Allocator (*allocator_of)(const Frame& frame) = nullptr;

  // Empty if the rule's own words will do.
  std::string_view (*advise)(Advice advice, const Stack& stack) = nullptr;
};

std::span<const Framework* const> all_frameworks();

// In the words of the framework that has the operator or that the call came through, or else `plain`.
std::string_view advice_for(Advice advice, const Call& call, std::string_view plain, const Operator* op = nullptr);

}  // namespace graphlint::model
