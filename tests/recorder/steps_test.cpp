// How --step finds the calls of a function or a range.
#include "tests/recorder/pythons.h"

namespace graphlint::test {
namespace {

bool lacks_nvtx() {
  const bool is_missing = !std::filesystem::exists(GRAPHLINT_CUDA_INCLUDE_DIR "/nvtx3/nvtx3.hpp");
  if (is_missing) skip_without("NVTX's headers");
  return is_missing;
}

}  // namespace

RECORDING("an NVTX range is a step, with the ranges inside it, and the trace remembers that") {
  if (lacks_nvtx()) return;
  const Outcome outcome = story("ranges", "--step iterate --json report.json");
  expect_finding(outcome, "capture-obstacle", "grid");
  expect(outcome, 1, "checked 5 calls of iterate\n");
  expect(outcome, 1, "a graph of iterate would replace 2 launches");
  expect(shell("graphlint check"), 1, "checked 5 calls of iterate\n");
  expect(shell("cat report.json"), 0, "\"calls\": 5");
}

RECORDING("so is a range with a registered name, and one that is started and ended") {
  if (lacks_nvtx()) return;
  expect(story("ranges", "--step smooth"), 0, "no findings; checked 5 calls of smooth");
  expect_finding(story("ranges", "--step round"), "capture-obstacle", "grid");
}

RECORDING("a step reaches a child whose environment was cleared") {
  if (lacks_nvtx()) return;
  expect(run("env -i " + built("fake_program") + " ranges", "--step iterate"), 1, "5 calls of iterate");
}

RECORDING("a name that matches nothing gets the ranges that repeat") {
  if (lacks_nvtx()) return;
  expect(story("ranges", "--step iterat"), 4, "ranges that repeat: round, iterate, smooth\n");
}

RECORDING("a Python function is a step by its own name, its class, a subclass or its module") {
  for (const std::string& command : python_commands("step_stories.py")) {
    for (const std::string name : {"größe", "step_stories.größe", "Base.advance", "Trainer.advance"}) {
      CAPTURE(command);
      CAPTURE(name);
      const Outcome outcome = run(command + " loop", "--step " + name);
      expect_finding(outcome, "capture-obstacle", "wait");
      expect(outcome, 1, "checked 4 calls of " + name);
    }
    expect(run(command + " loop", "--step Schedule.advance"), 0, "no findings; checked 4 calls");
    const Outcome both = run(command + " loop", "--step advance");
    expect_finding(both, "capture-obstacle", "wait");
    expect(both, 1, "checked 8 calls");
  }
}

RECORDING("a Python step ends at an exception, and may run on any thread") {
  for (const std::string& command : python_commands("step_stories.py")) {
    for (const std::string way : {" failing", " thread"}) {
      CAPTURE(command + way);
      const Outcome outcome = run(command + way, "--step größe");
      expect_finding(outcome, "capture-obstacle", "wait");
      expect(outcome, 1, "checked 4 calls");
    }
  }
}

RECORDING("a generator's step ends at each yield, and a test for a capture is seen") {
  for (const std::string& command : python_commands("step_stories.py")) {
    CAPTURE(command);
    expect_finding(run(command + " generator", "--step tokens"), "capture-obstacle", "wait");
    expect_finding(run(command + " generator", "--step halves"), "capture-obstacle", "wait");
    expect(run(command + " guarded", "--step checked"), 0, "1 note; checked 4 calls");
  }
}

RECORDING("a name that matches nothing gets the functions that repeat and launch work") {
  for (const std::string& command : python_commands("step_stories.py")) {
    CAPTURE(command);
    const Outcome outcome = run(command + " loop", "--step Model.advance");
    expect(outcome, 4, "functions that repeat and launch work: ");
    expect(outcome, 4, "advance, ");
    expect(outcome, 4, "größe");
    CHECK_FALSE(contains(outcome.err, "loop"));
  }
}

}  // namespace graphlint::test
