#include "tests/rules/story.h"

namespace graphlint::test {

STORY("only the first forbidden call is reported") {
  begin_capture();
  const Line cause;
  fail({.role = CallRole::kSynchronize, .result = Result::kCaptureUnsupported, .stream = stream}, cause);
  fail({.role = CallRole::kAllocate, .result = Result::kCaptureUnsupported});
  launch(instantiate(end_capture()));
  CHECK(verdict() == "error illegal-call-in-capture");
  CHECK(line() == cause.number);
}

STORY("another thread's allocation breaks a global capture") {
  begin_capture();
  switch_thread(2);
  fail({.role = CallRole::kAllocate, .result = Result::kCaptureUnsupported});
  switch_thread(1);
  end_capture();
  CHECK(verdict() == "error illegal-call-in-capture");
  CHECK(contains(text(), "another thread"));
}

STORY("a refused call that leaves the capture valid is silently missing") {
  capture([&] {
    issue(step);
    fail({.role = CallRole::kWork,
          .result = Result::kCaptureUnsupported,
          .stream = stream,
          .captures = {{events::CaptureId{1}, Status::kActive}}});
  });
  CHECK(verdict() == "error illegal-call-in-capture");
  CHECK(contains(text(), "is missing from graph 1"));
}

STORY("a free that was refused leaves its buffer alive") {
  const ExecHandle exec = graph_of(step);
  begin_capture();
  free(in);
  refuse(CallRole::kRelease, {.result = Result::kCaptureUnsupported});
  end_capture();
  launch(exec);
  CHECK(verdict() == "error illegal-call-in-capture");
}

STORY("a library's refused query and an allocation that the mode allows are fine") {
  capture([&] {
    fail({.role = CallRole::kQuery,
          .result = Result::kCaptureUnsupported,
          .captures = {{events::CaptureId{1}, Status::kActive}}});
    issue(memset(allocate()));
  });
  CHECK(verdict().empty());
}

STORY("help never moves work out of the capture") {
  const ExecHandle inner = graph_of(step);
  begin_capture();
  events::CallFailed failure{.result = Result::kCaptureUnsupported, .stream = stream};
  std::string_view help;
  SUBCASE("a copy") { failure.role = CallRole::kWork, failure.work = {NodeKind::kCopy}, help = "cudaMemcpyAsync"; }
  SUBCASE("a launch") { failure.role = CallRole::kLaunchGraph, failure.exec = inner, help = "ChildGraphNode"; }
  SUBCASE("a wait") { failure.role = CallRole::kSynchronize, help = "leave this call out"; }
  fail(failure);
  end_capture();
  CHECK(contains(text(), help));
}

STORY("a forbidden call says whose it was") {
  begin_capture();
  framework.enter("aten::linalg_eigh", {input("self", {in})});
  events::CallFailed failure{.role = CallRole::kSynchronize, .result = Result::kCaptureUnsupported, .stream = stream};
  const auto text_of_failure = [&] { return fail(failure), end_capture(), text(); };
  SUBCASE("an operator's") { CHECK(contains(text_of_failure(), "part of aten::linalg_eigh")); }
  SUBCASE("the garbage collector's, whatever it interrupted") {
    failure.by_collector = true;
    CHECK(contains(text_of_failure(), "the garbage collector made this call"));
    CHECK_FALSE(contains(text(), "aten::linalg_eigh"));
  }
}

}  // namespace graphlint::test
