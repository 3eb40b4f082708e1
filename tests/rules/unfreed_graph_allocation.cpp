#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a graph that allocates is launched twice, and the failed launch is explained") {
  Buffer made;
  const Line cause;
  const ExecHandle exec = graph_of(allocation(made), cause);
  launch(exec);
  launch(exec);
  fail({.role = CallRole::kLaunchGraph, .result = Result::kInvalidValue, .exec = exec});
  CHECK(verdict() == "error unfreed-graph-allocation");
  CHECK(line() == cause.number);
}

STORY("auto-free, the host and another graph can each free it") {
  Buffer automatic, by_host, by_graph;
  const ExecHandle first = instantiate(capture([&] { issue(allocation(automatic)); }), true);
  const ExecHandle second = graph_of(allocation(by_host)), third = graph_of(allocation(by_graph));
  const ExecHandle releaser = graph_of(freeing(by_graph));
  for (int round = 0; round < 2; ++round) {
    for (const ExecHandle exec : {first, second, third, releaser}) launch(exec);
    free(by_host, stream);
  }
  CHECK(verdict().empty());
}

STORY("a launch fails although another thread logs before its failure") {
  Buffer scratch;
  const ExecHandle exec = graph_of(allocation(scratch));
  const StreamHandle idle = new_stream();
  launch(exec);
  launch(exec);
  switch_thread(2);
  synchronize(idle);
  switch_thread(1);
  refuse(CallRole::kLaunchGraph, {.stream = stream, .exec = exec});
  CHECK(verdict() == "error unfreed-graph-allocation");
  CHECK(verdict_without("unfreed-graph-allocation").empty());
  CHECK(finish().processes.front().launches == 1);
}

}  // namespace graphlint::test
