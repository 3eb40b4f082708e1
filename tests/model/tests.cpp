// Which test a finding belongs to.
#include "tests/rules/story.h"

namespace graphlint::test {

using Tests = std::set<std::string>;

STORY("a finding belongs to each test that launches the faulty graph, and to no other") {
  enter_test("captures");
  const ExecHandle exec = graph_of(step);
  launch(exec);
  enter_test("frees");
  free(in);
  for (const char* test : {"launches", "idles", "launches again"}) {
    enter_test(test);
    if (test != std::string_view("idles")) launch(exec), launch(exec);
  }
  REQUIRE(verdict() == "error stale-address");
  CHECK(finish().findings[0].tests == Tests{"launches", "launches again"});
  CHECK(contains(text(), "this line ran in frees"));
  CHECK(all_findings().size() == 2);
}

STORY("what happens between tests belongs to none") {
  enter_test("earlier");
  const ExecHandle exec = graph_of(step);
  enter_test("");
  free(in);
  launch(exec);
  REQUIRE(verdict() == "error stale-address");
  CHECK(finish().findings[0].tests.empty());
}

STORY("a finding that is only known later belongs to the test in which it happened") {
  enter_test("guilty");
  std::string rule;
  SUBCASE("when the process ends") {
    begin_capture();
    issue(step);
    rule = "error abandoned-capture";
    enter_test("innocent");
  }
  SUBCASE("when the graph is destroyed") {
    const GraphHandle graph = create_graph();
    const NodeHandle node = add(graph, step);
    const ExecHandle exec = instantiate(graph);
    set(node, kernel("step", {reads(out), writes(in)}));
    launch(exec);
    rule = "warning update-not-applied";
    enter_test("innocent");
    destroy(graph), destroy(exec);
  }
  REQUIRE(verdict() == rule);
  CHECK(finish().findings[0].tests == Tests{"guilty"});
}

STORY("a marker allows only its own rules, in its own test") {
  const ExecHandle exec = graph_of(step);
  free(in);
  for (const char* allowed : {"missing-edge,stale-address", "", "stale-address-too", "address"}) {
    enter_test(std::string("allows ") + allowed, allowed);
    launch(exec);
  }
  REQUIRE(all_findings().size() == 4);
  for (const analyzers::Finding& finding : all_findings())
    CHECK(finding.is_allowed_by_test == finding.tests.contains("allows missing-edge,stale-address"));
}

}  // namespace graphlint::test
