#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a graph loses its memory while another goes on") {
  graph_of(step);
  const Line cause;
  free(in, {}, cause);
  launch(graph_of(memset(out)));
  CHECK(verdict() == "note dangling-graph");
  CHECK(line() == cause.number);
}

STORY("tear-down is fine") {
  launch(graph_of(step));
  launch(graph_of(memset(out)));
  free(in);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
