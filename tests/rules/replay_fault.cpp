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

}  // namespace graphlint::test
