#include "tests/rules/story.h"

namespace graphlint::test {

STORY("an empty graph absorbs the work that escaped it") {
  const Line cause;
  launch(instantiate(capture([&] { issue(step, kLegacy); }, cause)));
  CHECK(verdict() == "error empty-graph");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "step(int const*, int*) went to the legacy default stream"));
}

STORY("it is only a note when nothing escaped") {
  launch(instantiate(capture([] {})));
  CHECK(verdict() == "note empty-graph");
}

STORY("if it is never launched, the escape is what is left") {
  capture([&] { issue(step, kLegacy); });
  CHECK(verdict() == "warning escaped-work");
}

STORY("a placeholder that is never launched is fine") {
  instantiate(capture([] {}));
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
