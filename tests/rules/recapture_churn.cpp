#include "tests/rules/story.h"

namespace graphlint::test {

STORY("each step instantiates the same topology for one launch") {
  for (int round = 0; round < 20; ++round) {
    const ExecHandle exec = graph_of(step);
    launch(exec);
    destroy(exec);
  }
  CHECK(verdict() == "note recapture-churn");
  CHECK(contains(text(), "20 times"));
}

STORY("graphs that pay for themselves are fine") {
  for (int round = 0; round < 20; ++round) {
    const ExecHandle exec = graph_of(step);
    for (int replay = 0; replay < 3; ++replay) launch(exec);
    destroy(exec);
  }
  CHECK(verdict().empty());
}

STORY("tests that each make one graph are fine") {
  for (int round = 0; round < 20; ++round) {
    enter_test("test_" + std::to_string(round));
    const ExecHandle exec = graph_of(step);
    launch(exec);
    destroy(exec);
  }
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
