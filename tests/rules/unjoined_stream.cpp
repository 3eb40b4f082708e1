#include "tests/rules/story.h"

namespace graphlint::test {

STORY("the fork that was not joined is the one reported") {
  const StreamHandle joined = new_stream(), hanging = new_stream();
  begin_capture();
  wait(joined, stream);
  const Line cause;
  wait(hanging, stream, cause);
  issue(memset(in), joined);
  issue(memset(out), hanging);
  wait(stream, joined);
  fail({.role = CallRole::kEndCapture, .result = Result::kCaptureUnjoined, .stream = stream});
  CHECK(verdict() == "error unjoined-stream");
  CHECK(line() == cause.number);
}

STORY("a fork that only looks unjoined is the driver's to judge") {
  const StreamHandle helper = new_stream();
  capture([&] {
    wait(helper, stream);
    issue(step, helper);
  });
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
