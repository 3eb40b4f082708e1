#include "tests/rules/story.h"

namespace graphlint::test {

STORY("an exception leaves the capture, and absorbs what follows") {
  begin_capture();
  const Line cause;
  leave_by_exception(cause);
  issue(step);
  fail({.role = CallRole::kSynchronize, .result = Result::kCaptureUnsupported, .stream = stream});
  CHECK(verdict() == "error abandoned-capture");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "swallowed 1 operation"));
}

STORY("a later exception takes the blame only if it comes from the capturing function") {
  const auto from = [this](const std::string& function, std::uint32_t line) {
    call_from(
        {{.function = function, .file = "app.cu", .line = line}, {.function = "main", .file = "app.cu", .line = 1}});
  };
  const auto throw_to_main = [&](const std::string& function, std::uint32_t line) {
    from(function, line);
    write(events::ExceptionThrown{call("St13runtime_error")});
    call_from({{.function = "main", .file = "app.cu", .line = 2}});
    write(events::ExceptionReached{call("").stack});
  };
  from("warm_up", 10);
  begin_capture();
  throw_to_main("warm_up", 11);
  std::uint32_t cause = 11;
  SUBCASE("it does") { throw_to_main("warm_up", cause = 12); }
  SUBCASE("it does not") { throw_to_main("shut_down", 20); }
  REQUIRE(verdict() == "error abandoned-capture");
  CHECK(line() == cause);
}

STORY("a capture that is never ended is reported at its beginning") {
  const Line cause;
  begin_capture(cause);
  CHECK(verdict() == "error abandoned-capture");
  CHECK(line() == cause.number);
}

STORY("a capture is ended on a forked stream") {
  const Line cause;
  begin_capture(cause);
  fail({.role = CallRole::kEndCapture, .result = Result::kCaptureUnmatched, .stream = new_stream()});
  launch(instantiate({}));
  CHECK(verdict() == "error abandoned-capture");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "another stream"));
}

STORY("a capture that is ended during unwinding is fine") {
  capture([&] { leave_by_exception(); });
  CHECK(verdict().empty());
}

STORY("a process that is killed in mid-capture did not abandon it") {
  begin_capture();
  finish(events::ProcessEnded::How::kCutOff);
  CHECK(verdict().empty());
}

STORY("a refusal that the capture survives does not hide its wrong end") {
  const StreamHandle side = new_stream();
  begin_capture();
  fail({.role = CallRole::kWork,
        .result = Result::kInvalidValue,
        .stream = stream,
        .captures = {{events::CaptureId{1}, Status::kActive}}});
  SUBCASE("on another stream") {
    fail({.role = CallRole::kEndCapture, .result = Result::kCaptureUnmatched, .stream = side});
  }
  SUBCASE("or nowhere") { issue(step); }
  CHECK(verdict() == "error abandoned-capture, error graph-call-failed");
}

}  // namespace graphlint::test
