#include "tests/rules/story.h"

namespace graphlint::test {

STORY("executables pile up") {
  for (int request = 0; request < 20; ++request) launch(graph_of(step));
  CHECK(verdict() == "note graph-leak");
}

STORY("allocations outlive their graphs") {
  for (int request = 0; request < 20; ++request) {
    Buffer made;
    const ExecHandle exec = graph_of(allocation(made));
    synchronize();
    for (int replay = 0; replay < 3; ++replay) {
      if (replay != 0) free(made, stream);
      launch(exec);
    }
    destroy(exec);
  }
  CHECK(verdict() == "note graph-leak");
  CHECK(contains(text(), "20 graph allocations"));
}

STORY("buckets that are captured up front are fine") {
  std::vector<ExecHandle> buckets(20);
  for (ExecHandle& bucket : buckets) bucket = graph_of(step);
  launch(buckets[3]);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
