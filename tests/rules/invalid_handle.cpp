#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a destroyed executable is launched") {
  const ExecHandle exec = graph_of(step);
  const Line cause;
  destroy(exec, cause);
  launch(exec);
  fail({.role = CallRole::kLaunchGraph, .result = Result::kInvalidValue, .exec = exec});
  CHECK(verdict() == "error invalid-handle");
  CHECK(line() == cause.number);
}

STORY("a failed instantiation leaves the handle unset") {
  const Line cause;
  fail({.role = CallRole::kInstantiate, .result = Result::kInvalidValue, .graph = create_graph()}, cause);
  launch({});
  launch({});
  CHECK(verdict() == "error invalid-handle");
  CHECK(line() == cause.number);
}

STORY("a graph needs an event that was destroyed") {
  const EventHandle event = record(stream);
  const ExecHandle exec = graph_of({.kind = NodeKind::kEventRecord, .event = event});
  const Line cause;
  write(events::EventDestroyed{call("cuEventDestroy", cause), event});
  launch(exec);
  CHECK(verdict() == "error invalid-handle");
  CHECK(line() == cause.number);
}

STORY("a graph needs a module that was unloaded") {
  const ExecHandle exec = graph_of(step);
  write(events::ModuleUnloaded{call("cuModuleUnload"), events::ModuleHandle{1}});
  launch(exec);
  CHECK(verdict() == "error invalid-handle");
}

STORY("a graph may go after its instantiation, and a null executable may be tried first") {
  const GraphHandle graph = capture([&] { issue(step); });
  fail({.role = CallRole::kUpdateExec, .result = Result::kInvalidValue, .graph = graph});
  const ExecHandle exec = instantiate(graph);
  destroy(graph);
  launch(exec);
  CHECK(verdict().empty());
}

STORY("a clone with nowhere to go is not blamed for another null handle") {
  fail({.role = CallRole::kMakeGraph, .result = Result::kInvalidValue, .graph = create_graph()});
  instantiate({});
  CHECK(verdict() == "error graph-call-failed, error invalid-handle");
  CHECK(contains(finish().findings.at(1).message, "never created"));
}

STORY("a destruction that the driver refuses destroys nothing") {
  const auto event = record(stream);
  const ExecHandle exec = graph_of({.kind = NodeKind::kEventRecord, .event = event});
  write(events::EventDestroyed{call("cuEventDestroy"), event});
  refuse(CallRole::kOther, {.event = event});
  launch(exec);
  launch(graph_of(step));
  write(events::ModuleUnloaded{call("cuModuleUnload"), events::ModuleHandle{1}});
  refuse(CallRole::kOther);
  write(events::ContextDestroyed{call("cuCtxDestroy"), events::ContextId{1}});
  refuse(CallRole::kOther);
  launch(graph_of(step));
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
