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

PROBED_STORY("the running node is blamed, with its launch and the writers that came before that") {
  issue(memset(ids), {}, 1001);
  launch(exec, {}, 1002);
  issue(memset(ids), {}, 1003);
  launch(exec, {}, 1004);
  issue(memset(ids), {}, 1005);
  launch(exec, {}, 1006);
  see(2, {kUse});
  fault();
  CHECK(verdict() == "error replay-fault");
  CHECK(line() == use_line.number);
  for (const char* words : {"launch 2 of graph 1", "made at app.cu:1004", "argument 1; last written by make",
                            "argument 2; last written by a memset at app.cu:1003"})
    CHECK_MESSAGE(contains(text(), words), text());
  CHECK(finish().findings.at(0).picture.nodes.size() == 1);
}

PROBED_STORY("it is a warning if something else was running too") {
  launch(exec);
  SUBCASE("another node") { see(1, {kMake, kUse}); }
  SUBCASE("eager work on another stream") {
    issue(memset(allocate()), new_stream());
    see(1, {kUse});
  }
  SUBCASE("a graph without markers") {
    launch(graph_of(memset(allocate())), new_stream());
    see(1, {kUse});
  }
  fault();
  CHECK(verdict() == "warning replay-fault");
  CHECK(contains(text(), "launch 1 of graph 1"));
}

PROBED_STORY("a fault while no node runs is not the graph's") {
  issue(memset(ids));
  launch(exec);
  fault();
  CHECK(verdict() == "note replay-fault");
}

PROBED_STORY("a freed buffer explains a node's fault too") {
  free(ids);
  launch(exec);
  see(1, {kUse});
  fault();
  CHECK(verdict() == "error stale-address");
}

}  // namespace graphlint::test
