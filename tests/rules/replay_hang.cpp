#include "tests/rules/story.h"

namespace graphlint::test {

PROBED_STORY("a launch that stands still when the program is killed hangs") {
  launch(exec);
  launch(exec);
  see(2, {kUse}, 3);
  see(2, {kUse}, 6);
  finish(events::ProcessEnded::How::kCutOff);
  CHECK(verdict() == "error replay-hang");
  CHECK(line() == use_line.number);
  CHECK(contains(text(), "launch 2 of graph 1 hangs"));
  CHECK(contains(text(), "at least 6 seconds"));
}

PROBED_STORY("a program that is killed otherwise has no hang") {
  launch(exec);
  SUBCASE("it never stalled") {}
  SUBCASE("it was only seen in a node") { see(1, {kUse}); }
  SUBCASE("it went on") {
    see(1, {kUse}, 3);
    see(1, {});
  }
  finish(events::ProcessEnded::How::kCutOff);
  CHECK(verdict().empty());
}

PROBED_STORY("a stall is no hang if the program ends by itself, or its log does") {
  launch(exec);
  see(1, {kUse}, 3);
  SUBCASE("the program") { finish(); }
  SUBCASE("the log") { finish(events::ProcessEnded::How::kSizeCap); }
  CHECK(verdict().empty());
}

PROBED_STORY("a launch that has faulted stands still too") {
  launch(exec);
  see(1, {kUse}, 3);
  fault();
  finish(events::ProcessEnded::How::kCutOff);
  CHECK(verdict() == "error replay-fault");
}

}  // namespace graphlint::test
