#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a captured stream waits for outside work") {
  const EventHandle loaded = record(new_stream());
  begin_capture();
  const Line cause;
  fail({.role = CallRole::kWait, .result = Result::kCaptureIsolation, .stream = stream, .event = loaded}, cause);
  end_capture();
  CHECK(verdict() == "error capture-boundary-dependency");
  CHECK(line() == cause.number);
}

STORY("the host waits for a captured event after the capture") {
  begin_capture();
  const EventHandle done = record(stream);
  end_capture();
  fail({.role = CallRole::kSynchronize, .result = Result::kInvalidValue, .event = done});
  CHECK(verdict() == "error capture-boundary-dependency");
}

STORY("an external event is a node") {
  launch(graph_of({.kind = NodeKind::kEventWait, .event = record(new_stream())}));
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
