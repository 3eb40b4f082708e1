#include "analyzers/display.h"
#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a launch without its stream reads what the capture wrote") {
  const Line cause;
  launch(instantiate(capture([&] {
    issue(step);
    issue(kernel("lost", {reads(out)}), kLegacy, cause);
  })));
  CHECK(verdict() == "error escaped-work");
  CHECK(line() == cause.number);
}

STORY("unrelated work on a stream that was never forked is a warning, once for the stream") {
  const StreamHandle side = new_stream();
  launch(instantiate(capture([&] {
    issue(step);
    issue(memset(allocate()), side);
    issue(memset(allocate()), side);
  })));
  CHECK(verdict() == "warning escaped-work");
}

STORY("another thread's work escapes if it reads what the capture wrote") {
  capture([&] {
    issue(step);
    switch_thread(2);
    issue(copy(allocate(), out), new_stream());
    switch_thread(1);
  });
  CHECK(verdict() == "error escaped-work");
}

STORY("another thread's unrelated work does not") {
  capture([&] {
    issue(step);
    switch_thread(2);
    issue(copy(allocate(), in), new_stream());
    switch_thread(1);
  });
  CHECK(verdict().empty());
}

STORY("work on a forked stream is in the graph") {
  const StreamHandle side = new_stream();
  launch(instantiate(capture([&] {
    wait(side, stream);
    issue(step, side);
    wait(stream, side);
  })));
  CHECK(verdict().empty());
}

STORY("a launch that escapes a capture is called a launch") {
  const ExecHandle exec = graph_of(step);
  const StreamHandle side = new_stream();
  capture([&] {
    issue(memset(allocate()));
    launch(exec, side);
  });
  CHECK(contains(text(), "a launch of graph 1 ran during the capture of graph 2"));
}

STORY("the first work that escapes to a stream explains the rest, until it is accepted") {
  const StreamHandle side = new_stream();
  capture([&] {
    issue(step);
    issue(memset(allocate()), side);
    issue(memset(allocate()), side);
  });
  CHECK(verdict() == "warning escaped-work");
  CHECK(analyzers::shown_by_default({all_findings().at(1)}).size() == 1);
}

}  // namespace graphlint::test
