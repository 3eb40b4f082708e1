// The user's own names, from a framework's events to each output.
#include <doctest/doctest.h>

#include <array>
#include <bit>

#include "report/diff.h"
#include "report/graph_listing.h"
#include "report/html.h"
#include "report/json.h"
#include "report/json_parts.h"
#include "report/sarif.h"
#include "tests/report/fixture.h"
#include "tests/support/operators.h"

namespace graphlint::test {
namespace {

using report::Json;

struct Layer : Scenario {
  explicit Layer(const std::string& path = "layers.7.down") {
    framework.name(weight, path + ".weight");
    framework.enter_module("Net", path);
  }

  void multiply() { framework.run("aten::mm", {input("self", tokens), input("mat2", weight), output("out", result)}); }
  ExecHandle graph() {
    return instantiate(capture([this] { multiply(); }));
  }
  void capture_call(const std::string& op, const View& view, const std::vector<NamedNumber>& numbers) {
    capture([&] {
      framework.enter(op, {output("self", view)}, numbers);
      issue(kernel("elementwise", {in_struct(view.buffer)}));
      framework.leave();
    });
  }

  report::Report report() { return project.report_of(finish().findings); }
  std::string listing() { return report::graphs_as_text(finish(), &finish().graphs.front()); }
  Json listing_as_json() { return Json::parse(report::graphs_as_json(finish(), &finish().graphs.front())); }
  report::DiffReport diff() {
    return {.pairs = {analyzers::diff_graphs(finish().graphs.at(0).graph, finish().graphs.at(1).graph)}};
  }
  std::string diff_text() { return to_text(diff(), report::DiffLength::kWhole); }

  Project project;
  Framework framework{*this};
  View tokens{allocate(64), {4, 4}}, weight{allocate(128), {4, 8}}, result{allocate(128), {4, 8}};
};

TEST_CASE_FIXTURE(Layer, "JSON and SARIF name a finding's tensor, operator, module and argument") {
  const ExecHandle exec = graph();
  free(weight.buffer);
  launch(exec);
  const Json finding = Json::parse(to_json(report()))["findings"].at(0);
  const Json properties = Json::parse(to_sarif(report()))["runs"][0]["results"].at(0)["properties"];
  for (const Json& names : {finding, properties}) {
    CHECK(names["buffer"].dump() == R"({"name":"layers.7.down.weight","type":"float32","shape":[4,8],"bytes":128})");
    REQUIRE(names["work"].size() == 1);
    const Json& node = names["work"][0];
    CHECK(node["node"] == 0);
    CHECK(node["operator"] == "aten::mm");
    CHECK(node["model"] == "Net");
    CHECK(node["module"] == "layers.7.down");
    CHECK(node["operands"].dump() ==
          R"([{"argument":"mat2","direction":"read","tensor":"layers.7.down.weight","type":"float32","shape":[4,8]}])");
  }
}

TEST_CASE_FIXTURE(Layer, "every graph's buffers are listed only on request") {
  graph();
  graph();
  CHECK_FALSE(contains(report::graphs_as_text(finish(), nullptr), "layers.7.down.weight"));
  CHECK(contains(report::graphs_as_text(finish(), nullptr, true), "layers.7.down.weight"));
  const Json second = Json::parse(report::graphs_as_json(finish(), nullptr, true))["graphs"].at(1);
  CHECK(second["buffers"].size() == 3);
}

TEST_CASE_FIXTURE(Layer, "a race lists the node, and then the work outside the graph") {
  launch(instantiate(capture([this] { framework.run("aten::add_", {output("self", result)}); })));
  framework.run("aten::zero_", {output("self", result)}, new_stream());
  const Json work = Json::parse(to_json(report()))["findings"].at(0)["work"];
  REQUIRE(work.size() == 2);
  REQUIRE(work[0]["operands"].size() == 1);
  CHECK(work[0]["operands"][0]["direction"] == "read-write");
  CHECK(work[1]["node"].is_null());
  CHECK(work[1]["operator"] == "aten::zero_");
}

TEST_CASE_FIXTURE(Layer, "graphs lists a weight by name as read only, and marks the input that nothing refreshed") {
  const ExecHandle one = graph(), other = graph();
  for (const ExecHandle exec : {one, other, one}) launch(exec);
  CHECK(contains(listing(), "alive too:\n  layers.7.down.weight (float32[4, 8]), 128 bytes: read only\n"));
  CHECK(contains(listing(),
                 ": input, never refreshed between replays\n    used by aten::mm in layers.7.down, as `self`"));
  const Json buffers = listing_as_json()["graphs"][0]["buffers"];
  const auto listed = std::ranges::find(buffers, Json(true), [](const Json& buffer) { return buffer["weight"]; });
  REQUIRE((listed != buffers.end()));
  CHECK((*listed)["direction"] == "read");
  CHECK((*listed)["shape"].dump() == "[4,8]");
  CHECK((*listed)["last_writer"].is_null());
  CHECK((*listed)["nodes"][0]["module"] == "layers.7.down");
  CHECK((*listed)["nodes"][0]["operands"][0]["argument"] == "mat2");
}

TEST_CASE_FIXTURE(Layer, "graphs says who changed a weight after a replay, and leaves a refreshed input unmarked") {
  const ExecHandle exec = graph();
  launch(exec);
  framework.enter_module("", "");
  framework.run("aten::copy_", {output("self", weight)});
  framework.run("aten::copy_", {output("self", tokens)});
  launch(exec);
  CHECK(contains(listing(), "read only\n    last written outside by aten::copy_, at "));
  CHECK_FALSE(contains(listing(), "never refreshed"));
}

TEST_CASE_FIXTURE(Layer, "work of unknown direction is named as no buffer's writer") {
  const Operation gemm = plain_kernel("gemm", {tokens.buffer.address});
  issue(gemm);
  launch(graph_of(gemm));
  launch(graph_of(gemm));
  CHECK(contains(listing(), ": input or output\n"));
  CHECK_FALSE(contains(listing(), "last written"));
}

TEST_CASE_FIXTURE(Layer, "diff shows what an operator was given") {
  capture_call("aten::mul_", result, {{"other", 0.5}});
  SUBCASE("the same") {
    capture_call("aten::mul_", result, {{"other", 0.5}});
    CHECK_FALSE(diff().has_differences());
  }
  SUBCASE("another number") {
    capture_call("aten::mul_", result, {{"other", 0.25}});
    CHECK(contains(diff_text(), "~ #0 aten::mul_ in layers.7.down, captured at "));
    CHECK(contains(diff_text(), "\n    other: 0.5 -> 0.25\n1 node changed\n"));
    CHECK(Json::parse(to_json(diff()))["pairs"][0]["nodes"][0]["second"]["operator"] == "aten::mul_");
  }
  SUBCASE("another operator, with the same kernel") {
    capture_call("aten::div_", result, {{"other", 2}});
    CHECK(contains(diff_text(), "\n    operator: aten::mul_ -> aten::div_\n1 node changed\n"));
  }
  SUBCASE("fewer rows of the same tensor") {
    capture_call("aten::mul_", {result.buffer, {2, 8}}, {{"other", 0.5}});
    CHECK(contains(diff_text(), "\n    self: float32[4, 8] -> float32[2, 8]\n1 node changed\n"));
  }
  SUBCASE("another tensor") {
    capture_call("aten::mul_", weight, {{"other", 0.5}});
    CHECK(contains(diff_text(), " -> layers.7.down.weight (float32[4, 8])"));
  }
}

TEST_CASE_FIXTURE(Layer, "diff shows a compiler's declared scalars by name and type") {
  const std::vector<events::Declaration> declared{
      {"scale", "f64", Direction::kUnused}, {"shift", "i64", Direction::kUnused}, {"idle", "*f32", Direction::kUnused}};
  graph_of(plain_kernel("attend", {std::bit_cast<Address>(0.5), 1, tokens.buffer.address}, declared));
  graph_of(plain_kernel("attend", {std::bit_cast<Address>(0.25), ~Address{0}, result.buffer.address}, declared));
  CHECK(contains(diff_text(), "\n    scale: 0.5 -> 0.25\n    shift: 1 -> -1\n1 node changed\n"));
}

TEST_CASE("diff finds no difference in names that only one recording has") {
  std::array<Scenario, 2> runs;
  for (Scenario& run : runs) {
    Framework framework(run);
    const View weight{run.allocate(64)};
    if (&run == &runs.back()) {
      framework.name(weight, "head.weight");
      framework.enter_module("Net", "head");
    }
    run.graph_of(run.kernel("step", {reads(weight.buffer)}));
  }
  CHECK(analyzers::diff_graphs(runs[0].finish().graphs.at(0).graph, runs[1].finish().graphs.at(0).graph).is_empty());
}

TEST_CASE("hostile names of modules, tensors and arguments stay text") {
  const std::string name = "</script><b>&\"\x1b[2J\n::error::\xe2\x80\xae\xff##[x]";
  Layer layer(name);
  layer.capture_call(name, layer.weight, {{name, 1}});
  layer.capture_call(name, layer.weight, {{name, 2}});
  const ExecHandle exec = layer.graph();
  layer.free(layer.weight.buffer);
  layer.launch(exec);
  for (const std::string& output :
       {to_json(layer.report()), to_sarif(layer.report()), to_html(layer.report()), layer.listing(), layer.diff_text(),
        report::graphs_as_json(layer.finish(), &layer.finish().graphs.front()), to_json(layer.diff())}) {
    CHECK(contains(output, "error::"));
    for (const char* forbidden : {"\x1b", "\xe2\x80\xae", "\xff", "\n::error::", "##["})
      CHECK_FALSE(contains(output, forbidden));
  }
  CHECK_FALSE(contains(to_html(layer.report()), "</script><b>"));
}

}  // namespace
}  // namespace graphlint::test
