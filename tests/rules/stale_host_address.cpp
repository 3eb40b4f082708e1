#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a copy's heap source is freed") {
  const Buffer source = host();
  const ExecHandle exec = graph_of(copy(in, source));
  const Line cause;
  free(source, {}, cause);
  launch(exec);
  CHECK(verdict() == "error stale-host-address");
  CHECK(line() == cause.number);
}

STORY("pinned memory behind a kernel is freed") {
  const Buffer pinned = allocate(1000, MemoryKind::kPinned);
  const ExecHandle exec = graph_of(kernel("peek", {reads(pinned)}));
  free(pinned);
  launch(exec);
  CHECK(verdict() == "error stale-host-address");
}

STORY("a returned frame is reported where it was captured") {
  const Line cause;
  const ExecHandle exec = graph_of(copy(in, host(events::StackFrameId{1})), cause);
  write(events::StackFrameChanged{events::StackFrameId{1}, false});
  launch(exec);
  CHECK(verdict() == "error stale-host-address");
  CHECK(line() == cause.number);
}

STORY("a frame that is live again at the launch is fine") {
  const ExecHandle exec = graph_of(copy(in, host(events::StackFrameId{1})));
  for (const bool live : {false, true}) write(events::StackFrameChanged{events::StackFrameId{1}, live});
  launch(exec);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
