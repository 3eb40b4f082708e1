// What the recorder notices of changes to pinned memory, and what it must leave alone.
#include "tests/recorder/recording.h"

namespace graphlint::test {

RECORDING("pinned memory that changes under a launch is found however the graph came to read it") {
  for (const std::string way : {"race", "large", "child", "updated", "kernel"}) {
    CAPTURE(way);
    expect_finding(story("pinned-" + way), "host-race", "feed");
  }
}

RECORDING("registered memory that changes under a launch is found") {
  expect_finding(story("pinned-registered"), "host-race", "feed");
}

RECORDING("a change after the last launch is found at the wait") {
  expect_finding(story("pinned-last-wait"), "host-race", "last-wait");
}

RECORDING("pinned memory that changes under an upload is found, with one buffer or two") {
  expect_finding(story("pinned-upload"), "host-race", "upload");
  expect_finding(story("pinned-two-uploads"), "host-race", "upload");
}

RECORDING("pinned memory may change once its reader has finished, or reads it no more") {
  for (const std::string way : {"waited", "replaced", "waited-upload", "double-buffered"}) {
    CAPTURE(way);
    expect(story("pinned-" + way), 0, "no findings");
  }
}

RECORDING("pinned memory that is write-combined, freed or unmapped is not read") {
  CHECK(story("pinned-unreadable").out == "unharmed\n");
}

RECORDING("a program that waits after each launch logs no change") {
  CHECK(events_of_story("pinned-waited").all<events::PinnedMemoryChanged>().empty());
}

}  // namespace graphlint::test
