#include "tests/rules/story.h"

namespace graphlint::test {

STORY("the old executable is launched, and the buffer that the update was to replace is no second finding") {
  const ExecHandle exec = graph_of(step);
  const GraphHandle next = capture([&] {
    issue(kernel("step", {reads(allocate()), writes(out)}));
    issue(memset(out));
  });
  const Line cause;
  fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = next, .exec = exec, .reason = 2},
       cause);
  free(in);
  launch(exec);
  CHECK(verdict() == "error update-rejected");
  CHECK(verdict_without("update-rejected") == "error stale-address");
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

STORY("each node's rejection stands until that node is set") {
  const GraphHandle graph = create_graph();
  const NodeHandle first = add(graph, step), second = add(graph, memset(out), {first});
  const ExecHandle exec = instantiate(graph);
  const Line cause;
  fail({.role = CallRole::kUpdateExec, .result = Result::kInvalidValue, .exec = exec, .node = first}, cause);
  fail({.role = CallRole::kUpdateExec, .result = Result::kInvalidValue, .exec = exec, .node = second});
  SUBCASE("neither") {
    launch(exec);
    CHECK(verdict() == "error update-rejected, error update-rejected");
  }
  SUBCASE("one") {
    set(second, memset(out), exec);
    launch(exec);
    CHECK(verdict() == "error update-rejected");
    CHECK(line() == cause.number);
  }
  SUBCASE("both") {
    set(first, step, exec);
    set(second, memset(out), exec);
    launch(exec);
    CHECK(verdict().empty());
  }
}

STORY("another bucket that the same code captures is no answer") {
  const ExecHandle exec = graph_of(step);
  const auto bucket = [&](int steps) {
    return capture([&] {
      for (int count = 0; count < steps; ++count) issue(step);
    });
  };
  fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = bucket(2), .exec = exec});
  instantiate(bucket(3));
  launch(exec);
  CHECK(verdict() == "error update-rejected");
}

STORY("what follows a rejection decides") {
  const ExecHandle exec = graph_of(step);
  const auto twice = [&] {
    issue(step);
    issue(step);
  };
  fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = capture(twice), .exec = exec});
  SUBCASE("an unrelated instantiation is no answer") {
    graph_of(memset(out));
    launch(exec);
    CHECK(verdict() == "error update-rejected");
  }
  SUBCASE("the same step captured again is") {
    launch(instantiate(capture(twice)));
    launch(exec);
    CHECK(verdict().empty());
  }
  SUBCASE("and so is running it eagerly") {
    twice();
    CHECK(verdict() == "note eager-fallback");
  }
  SUBCASE("giving up is not") {
    destroy(exec);
    CHECK(verdict() == "warning update-rejected");
  }
  SUBCASE("unless the log stopped there") {
    finish(events::ProcessEnded::How::kSizeCap);
    CHECK(verdict().empty());
  }
  SUBCASE("it does not explain the loss of a buffer that the new graph has too") {
    free(in);
    launch(exec);
    CHECK(verdict() == "error update-rejected, error stale-address");
  }
}

}  // namespace graphlint::test
