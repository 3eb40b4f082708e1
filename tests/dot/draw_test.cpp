#include "dot/draw.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "dot/layout_cost.h"
#include "dot/render.h"
#include "tests/dot/diagrams.h"
#include "tests/dump/dump_writer.h"
#include "tests/support/files.h"
#include "trace/error.h"

namespace graphlint::test {
namespace {

using dot::Diagram;
using dot::Look;

int points_wide(const Diagram& diagram) {
  const std::string svg = render(diagram, dot::Format::kSvg);
  return std::stoi(svg.substr(svg.find("<svg width=\"") + 12));
}

constexpr int kScreenPoints = 1440;  // 1920 pixels

TEST_CASE("repeated layers show once") {
  DumpWriter dump;
  dump.chain(layers(5000, 10), {dump.kernel("embed")});
  const auto analysis = dump.check();
  const Diagram diagram = dot::draw(analysis).diagram;
  CHECK(contains(text_of(diagram), "#10 k9\n"));
  CHECK(contains(text_of(diagram), "#11 … #5000: 4990 nodes\nthe same kernels as #1 … #10, 499 times\n"));
  CHECK(nodes_in(diagram) == 5001);
  CHECK(dot::draw(analysis, {}, {.full = true}).diagram.boxes.size() > 5001);
}

TEST_CASE("a large graph of any shape fits a screen, and loses no node") {
  DumpWriter dump;
  SUBCASE("a chain with no repeats") { dump.chain(layers(5000, 5000)); }
  SUBCASE("parallel nodes") {
    for (const std::string& name : layers(5000, 5000)) dump.kernel(name);
  }
  SUBCASE("a tangle") {
    dump.chain(layers(100, 100));
    for (int node = 100; node < 5000; ++node)
      dump.kernel(fmt::format("k{}", node * node % 97), {node * 31 % 50, 50 + (node * node + 7) % (node - 50)});
  }
  const auto analysis = dump.check();
  const Diagram diagram = dot::draw(analysis).diagram;
  CHECK(diagram.boxes.size() < 100);
  CHECK(nodes_in(diagram) == 5000);
  CHECK(points_wide(diagram) < kScreenPoints);
}

TEST_CASE("a large graph opens around its finding, and no fold bridges a missing edge") {
  DumpWriter dump;
  int left = dump.memset(0x1000, {dump.chain(layers(1000, 7))}), right = left - 1;
  for (int step = 0; step < 1000; ++step) {
    left = dump.kernel("left", {left});
    right = dump.kernel("right", {right});
  }
  dump.chain(layers(2000, 7), {left, dump.memset(0x1000, {right})});
  const auto analysis = dump.check();
  const Diagram diagram = dot::draw(analysis).diagram;
  CHECK(diagram.boxes.size() < 25);
  CHECK(contains(text_of(diagram), "#1000 memset\n64 bytes set to 0\nwrites 0x1000\nerror[missing-edge]\n"));
  const auto missing = std::ranges::find(diagram.links, dot::LinkLook::kMissing, &dot::Link::look);
  REQUIRE((missing != diagram.links.end()));
  CHECK_FALSE(has_path(diagram, missing->from, missing->to));
}

TEST_CASE("--around opens a neighbourhood") {
  DumpWriter dump;
  dump.chain(layers(500, 500));
  const auto analysis = dump.check();
  for (const char* wanted : {"250", "#250", "k250"}) {
    const std::string text = text_of(dot::draw(analysis, {}, {.around = wanted, .radius = 1}).diagram);
    CHECK(contains(text, "#0 … #248"));
    CHECK(contains(text, "#249 k249\n"));
    CHECK(contains(text, "#252 … #499"));
  }
  CHECK_THROWS_AS(dot::draw(analysis, {}, {.around = "absent"}), Error);
}

TEST_CASE("child graphs and bodies are clusters") {
  const auto analysis = dump::check_dump(source_path("tests/dumps/nested_verbose.dot"));
  const Diagram diagram = dot::draw(analysis).diagram;
  REQUIRE(diagram.clusters.size() == 4);
  CHECK(diagram.clusters[3].label == "loop body");
  CHECK(diagram.boxes.back().cluster == 3);
}

TEST_CASE("kernels with one short name stay apart") {
  DumpWriter dump;
  dump.chain({"_Z5scaleIfEvPT_", "_Z5scaleIdEvPT_", "_Z4fillPi"});
  const auto analysis = dump.check();
  const std::string text = text_of(dot::draw(analysis).diagram);
  for (const char* title : {"#0 scale [float]\n", "#1 scale [double]\n", "#2 fill\n"}) CHECK(contains(text, title));
}

TEST_CASE("hostile text stays text in a label and in a tooltip") {
  const std::string hostile = "</TD>&lt;&x;\"]\\N\\é\x1b\xff";
  const Diagram diagram{.boxes = {{Look::kKernel, {{hostile}}, hostile + "\\"}}};
  const std::string svg = render(diagram, dot::Format::kSvg);
  const std::string shown = "&lt;/TD&gt;&amp;lt;&amp;x;&quot;]\\N\\é\uFFFD\uFFFD";
  CHECK_MESSAGE(contains(svg, ">" + shown + "</text>"), svg);
  CHECK_MESSAGE(contains(svg, "xlink:title=\"" + shown + "\\\""), svg);
}

TEST_CASE("marks that reorder text reach no picture") {
  const std::string name = "a\xe2\x80\x8fx\xd8\x9cy";
  const std::string text = render({.boxes = {{Look::kKernel, {{name}}}}}, dot::Format::kDot);
  CHECK(contains(text, ">a\uFFFDx\uFFFDy<"));
  CHECK(contains(text, "tooltip=a\uFFFDx\uFFFDy"));
}

TEST_CASE("a layout costs the rows that its edges pass") {
  Diagram diagram{.boxes = std::vector<dot::Box>(6), .links = {{0, 1}, {1, 2}, {2, 3}, {4, 5}, {5, 3}}};
  CHECK(waypoints_in(diagram) == 0);  // the short branch begins lower down
  diagram.links.push_back({0, 3});
  CHECK(waypoints_in(diagram) == 2);
  diagram.links.push_back({2, 0});
  CHECK(waypoints_in(diagram) >= 3);  // a cycle hides nothing
}

TEST_CASE("a small graph with too many long edges is refused a layout, but not DOT") {
  DumpWriter dump;
  dump.tangle(60);
  const auto analysis = dump.check();
  const Diagram diagram = dot::draw(analysis, {}, {.full = true}).diagram;
  CHECK(obstacle_to_layout(diagram) ==
        "the edges pass 34220 rows in all, which is past the limit of 20000 for a layout");
  CHECK_THROWS_AS(render(diagram, dot::Format::kSvg), Error);
  CHECK(contains(render(diagram, dot::Format::kDot), "#59 k59"));
  CHECK(obstacle_to_layout(dot::draw(analysis).diagram).empty());
}

TEST_CASE("clusters keep their order, whatever the heap has been through") {
  Diagram diagram;
  for (std::size_t at = 0; at < 40; ++at) {
    diagram.clusters.push_back({fmt::format("frame{}.", at)});
    diagram.boxes.push_back({Look::kKernel, {{"k"}}, {}, at});
  }
  const std::string svg = render(diagram, dot::Format::kSvg), text = render(diagram, dot::Format::kDot);
  for (std::size_t at = 1; at < diagram.clusters.size(); ++at)
    CHECK(text.find(diagram.clusters[at - 1].label) < text.find(diagram.clusters[at].label));
  CHECK(render(diagram, dot::Format::kSvg) == svg);
}

}  // namespace
}  // namespace graphlint::test
