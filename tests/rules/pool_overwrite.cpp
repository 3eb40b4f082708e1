#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

// The first graph's scratch block is the second one's result.
struct SharedPool : Story {
  Buffer pool = allocate(4096), result;
  ExecHandle first = instantiate(capture([&] {
    const Buffer scratch = block(pool.part(0, 512), 1);
    issue(memset(scratch));
    free(scratch);
  }));
  ExecHandle second = instantiate(capture([&] { issue(memset(result = block(pool.part(0, 512), 1))); }));
};

}  // namespace

TEST_CASE_FIXTURE(SharedPool, "a result is overwritten before it is read") {
  launch(second);
  const Line cause;
  launch(first, {}, cause);
  issue(copy(out, result));
  CHECK(verdict() == "warning pool-overwrite");
  CHECK(line() == cause.number);
}

TEST_CASE_FIXTURE(SharedPool, "a second graph that overwrites it is shown once the first is accepted") {
  free(result);
  const ExecHandle other = instantiate(capture([&] {
    const Buffer scratch = block(pool.part(0, 512), 1);
    issue(memset(scratch));
    free(scratch);
  }));
  const ExecHandle third = instantiate(capture([&] { issue(memset(result = block(pool.part(0, 512), 1))); }));
  launch(third);
  launch(first);
  const Line later;
  launch(other, {}, later);
  issue(copy(out, result));
  CHECK(verdict() == "warning pool-overwrite");
  REQUIRE(all_findings().size() == 2);
  CHECK(all_findings().back().call.location()->line == later.number);
}

TEST_CASE_FIXTURE(SharedPool, "a graph's input stays bound to its producer after its release") {
  free(result);
  const ExecHandle third = graph_of(copy(out, result));
  launch(second);
  const Line cause;
  launch(first, {}, cause);
  launch(third);
  CHECK(verdict() == "warning pool-overwrite");
  CHECK(line() == cause.number);
}

TEST_CASE_FIXTURE(SharedPool, "any order is fine if each result is read in time") {
  for (int round = 0; round < 2; ++round) {
    launch(second);
    issue(copy(out, result));
    launch(first);
  }
  CHECK(verdict().empty());
}

TEST_CASE_FIXTURE(SharedPool, "an exact write makes the block good again") {
  launch(second);
  launch(first);
  issue(memset(result));
  issue(copy(out, result));
  CHECK(verdict().empty());
}

TEST_CASE_FIXTURE(SharedPool, "replays on two streams race for the pool") {
  launch(first);
  launch(second, new_stream());
  CHECK(verdict() == "warning replay-race");
  CHECK(contains(text(), "share a pool"));
}

}  // namespace graphlint::test
