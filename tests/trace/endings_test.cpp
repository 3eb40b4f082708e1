// What the report makes of the ways in which a run, or one of its processes, can end.
#include "tests/trace/trace_files.h"

namespace graphlint::test {
namespace {

using How = events::RunEnded::How;

void replay_once(Scenario& s) {
  s.launch(s.graph_of(memset(s.allocate())));
  s.synchronize();
}

}  // namespace

TEST_CASE_FIXTURE(Files, "an interrupted run names the signal, and keeps a baseline's entries") {
  write("known.trace", shipped());
  shell("graphlint check known.trace --write-baseline known.json");
  const std::string known = read("known.json");
  write_trace([](Scenario& s, auto& /*writer*/) {
    s.write(events::RunEnded{How::kInterrupted, 2, true});
    replay_once(s);
  });
  for (const std::string option : {"--baseline", "--write-baseline"}) {
    const Outcome outcome = shell("graphlint check " + option + " known.json");
    expect(outcome, 0, "stopped by signal 2 (Interrupt)");
    CHECK_FALSE(contains(outcome.out, "no longer fires"));
    CHECK(read("known.json") == known);
  }
}

TEST_CASE_FIXTURE(Files, "the next call to break a capture does not inherit the baseline entry of the last") {
  const auto break_with = [this](const char* name) {
    write_trace([name](Scenario& s, auto& /*writer*/) {
      s.begin_capture();
      s.fail({.call = s.call(name), .role = CallRole::kSynchronize, .result = Result::kCaptureUnsupported});
      s.end_capture();
    });
  };
  break_with("cuStreamSynchronize");
  expect(shell("graphlint check --write-baseline known.json"), 0, "1 in the baseline");
  expect(shell("graphlint check --baseline known.json"), 0, "1 in the baseline");
  break_with("cuCtxSynchronize");
  expect(shell("graphlint check --baseline known.json"), 1, "[illegal-call-in-capture]");
}

TEST_CASE_FIXTURE(Files, "a process that was lost is named, and fails the run if it used CUDA") {
  const auto losing = [this](bool used_cuda) {
    return check_written([used_cuda](Scenario& s, auto& /*writer*/) {
      s.write(events::RunEnded{.how = How::kExited, .lost_processes = {{"worker", "it is setuid", used_cuda}}});
      replay_once(s);
    });
  };
  expect(losing(false), 0, "not seen: whatever worker did, because it is setuid");
  expect(losing(true), 3, "worker used CUDA and was not recorded, because it is setuid");
}

TEST_CASE_FIXTURE(Files, "a worker that its job stopped is whole, and one that was killed is not") {
  const auto cut_off = [this](bool stopped_by_job) {
    return check_written([stopped_by_job](Scenario& s, auto& /*writer*/) {
      replay_once(s);
      s.write(events::ProcessEnded{events::ProcessEnded::How::kCutOff, stopped_by_job});
      s.write(events::ProcessStarted{});
    });
  };
  expect(cut_off(true), 0, "no findings");
  expect(cut_off(false), 3, "process 1: it was killed");
}

TEST_CASE_FIXTURE(Files, "a page over many ranks keeps their equal graphs once") {
  write("rank.trace", shipped());
  expect(shell("mkdir ranks; for rank in $(seq 100); do cp rank.trace ranks/$rank.trace; done; "
               "graphlint check ranks --html page.html"),
         1, "checked 100 graphs");
  CHECK(contains(read("page.html"), "like those of an earlier process: 99 graphs"));
}

}  // namespace graphlint::test
