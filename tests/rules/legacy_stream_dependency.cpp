#include "tests/rules/story.h"

namespace graphlint::test {

STORY("work on the legacy stream breaks a capture, and absorbs the failures after it") {
  issue(kernel("forward", {writes(in)}), kLegacy);
  begin_capture();
  const Line cause;
  fail({.role = CallRole::kWork, .result = Result::kCaptureImplicit, .stream = kLegacy}, cause);
  launch(instantiate(end_capture()));
  CHECK(verdict() == "error legacy-stream-dependency");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "forward(int*)"));
}

STORY("a capture of the per-thread default stream is fine") {
  stream = StreamHandle::kPerThread;
  launch(graph_of(step));
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
