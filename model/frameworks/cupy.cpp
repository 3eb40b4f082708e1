// CuPy.
#include "model/frameworks/framework.h"

namespace graphlint::model::frameworks {
namespace {

// The recorder's hook into its memory pool is a Python frame.
bool read_cupy_frame(const Frame& frame, Stack& /*stack*/) {
  return frame.file == "<graphlint>" || frame.package.starts_with("cupy");
}

std::string_view advise_for_cupy(Advice advice, const Stack& /*stack*/) {
  switch (advice) {
    case Advice::kEndCaptureOnEveryPath:
      return "call `end_capture()` in a `finally` block";
    case Advice::kForkStream:
      return "do the work inside `with stream:` of the capturing stream, or fork its stream with "
             "`side.wait_event(stream.record())`";
    case Advice::kJoinStream:
      return "call `stream.wait_event(side.record())` before the capture ends";
    case Advice::kOrderStreams:
      return "order the two streams with `second.wait_event(first.record())`, or use one stream for both";
    case Advice::kAvoidWait:
      return "captured work has not run, so keep values in arrays, and read them after the launch";
    case Advice::kKeepBuffer:
      return "keep the array for as long as the graph, and assign into it with `array[...] = values`";
    case Advice::kReserveLargest:
      return "allocate the array at its largest size before the capture and use slices of it, or capture again "
             "whenever it grows";
    case Advice::kGiveCaptureOwnPool:
      return "capture inside `cupy.cuda.using_allocator(pool.malloc)`, with a `MemoryPool` that nothing else uses and "
             "that lives as long as the graph";
    default:
      return "";
  }
}

}  // namespace

const Framework& cupy() {
  static const Framework kFramework{
      .packages = {"cupy", "cupyx", "cupy_backends"}, .read_frame = read_cupy_frame, .advise = advise_for_cupy};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
