#include "tests/rules/story.h"

namespace graphlint::test {

STORY("the latest pending launch is named, not the call that reports the fault") {
  const ExecHandle exec = graph_of(step);
  launch(exec);
  const Line cause;
  launch(exec, {}, cause);
  fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed});
  fail({.role = CallRole::kUseExec, .result = Result::kLaunchFailed, .exec = exec});
  CHECK(verdict() == "error replay-fault");
  CHECK(line() == cause.number);
}

STORY("eager work may be to blame too") {
  launch(graph_of(step));
  issue(step);
  fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed});
  CHECK(verdict() == "warning replay-fault");
}

STORY("a launch that was seen to finish is innocent") {
  launch(graph_of(step));
  synchronize(stream);
  issue(step);
  fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed});
  CHECK(verdict().empty());
}

STORY("a stale address explains the fault") {
  const ExecHandle exec = graph_of(step);
  free(in);
  launch(exec);
  fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed});
  CHECK(verdict() == "error stale-address");
}

STORY("an accepted finding explains no fault") {
  const ExecHandle exec = graph_of(step);
  free(in);
  launch(exec);
  fail({.role = CallRole::kSynchronize, .result = Result::kIllegalAddress});
  CHECK(verdict() == "error stale-address");
  CHECK(finish().findings.at(0).is_crash);
  CHECK(verdict_without("stale-address") == "error replay-fault");
}

STORY("where launches block, the one that returns the fault is its cause") {
  write(events::ContextDefined{.launches_block = true});
  write(events::Switched{events::ThreadId{1}, events::ContextId{2}});
  const ExecHandle first = graph_of(step), second = graph_of(memset(out));
  launch(first);
  SUBCASE("a graph's") {
    launch(second);
    fail({.role = CallRole::kLaunchGraph, .result = Result::kIllegalAddress, .stream = stream, .exec = second});
    CHECK(verdict() == "error replay-fault");
    CHECK(contains(text(), "while graph 2 was running"));
  }
  SUBCASE("an eager kernel's") {
    fail({.role = CallRole::kWork, .result = Result::kIllegalAddress, .stream = stream});
    CHECK(verdict().empty());
  }
}

STORY("a capture that a fault interrupts was not abandoned") {
  launch(graph_of(step), new_stream());
  begin_capture();
  fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed});
  end_capture();
  CHECK(verdict() == "error replay-fault");
}

}  // namespace graphlint::test
