#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a graph with a cycle cannot be instantiated") {
  const GraphHandle graph = create_graph();
  const NodeHandle first = add(graph, step), second = add(graph, step, {first});
  write(events::EdgeChanged{{}, {second}, first, true});
  const Line cause;
  fail({.role = CallRole::kInstantiate, .result = Result::kInvalidValue, .graph = graph}, cause);
  CHECK(verdict() == "error graph-call-failed");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "cycle"));
}

STORY("a capture cannot begin, and all that follows is absorbed") {
  const Line cause;
  fail({.role = CallRole::kBeginCapture, .result = Result::kCaptureUnsupported, .stream = kLegacy}, cause);
  fail({.role = CallRole::kEndCapture, .result = Result::kIllegalState, .stream = kLegacy});
  launch(instantiate({}));
  CHECK(verdict() == "error graph-call-failed");
  CHECK(line() == cause.number);
}

STORY("a bad launch breaks a capture") {
  begin_capture();
  fail({.role = CallRole::kWork, .result = Result::kInvalidValue, .stream = stream});
  end_capture();
  CHECK(verdict() == "error graph-call-failed");
}

STORY("failures that have nothing to do with graphs are not reported") {
  fail({.role = CallRole::kAllocate, .result = Result::kInvalidValue});
  fail({.role = CallRole::kWork, .result = Result::kInvalidValue, .stream = stream});
  launch(graph_of(step));
  CHECK(verdict().empty());
}

STORY("a refused node gets the driver's reason, or else what such a node needs") {
  events::CallFailed failure{.role = CallRole::kEditGraph,
                             .result = Result::kInvalidValue,
                             .graph = create_graph(),
                             .work = {NodeKind::kMemset}};
  std::string_view reason = "elements of 1, 2 or 4 bytes";
  SUBCASE("with a message") { reason = failure.driver_message = "the pitch is too small"; }
  SUBCASE("without") {}
  fail(failure);
  CHECK(contains(text(), reason));
}

}  // namespace graphlint::test
