#include "tests/rules/story.h"

namespace graphlint::test {

STORY("the old executable is launched, and its stale buffer is no second finding") {
  const ExecHandle exec = graph_of(step);
  const GraphHandle next = capture([&] {
    issue(step);
    issue(memset(out));
  });
  const Line cause;
  fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = next, .exec = exec, .reason = 2},
       cause);
  free(in);
  launch(exec);
  CHECK(verdict() == "error update-rejected");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "only the new graph has a memset"));
  CHECK(contains(text(), "the topology changed"));
}

STORY("a new instantiation follows the failure") {
  const ExecHandle exec = graph_of(step);
  const GraphHandle next = capture([&] {
    issue(step);
    issue(memset(out));
  });
  fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = next, .exec = exec, .reason = 2});
  launch(instantiate(next));
  launch(exec);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
