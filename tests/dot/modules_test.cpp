// Pictures by module, by NVTX range and by call stack.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "dot/draw.h"
#include "dot/render.h"
#include "tests/dot/diagrams.h"
#include "tests/support/files.h"
#include "tests/support/operators.h"
#include "trace/error.h"

namespace graphlint::test {
namespace {

using dot::Diagram;

constexpr int kLayers = 24, kNodesInLayer = 7, kNodesInForward = kLayers * kNodesInLayer + 2;

struct Transformer : Scenario {
  void run(const std::string& op, const std::string& module) {
    framework.enter_module("Net", module);
    const auto [weight, is_new] = weights.try_emplace(module);
    if (is_new) framework.name(weight->second = {allocate(256), {8, 8}}, module + ".weight");
    framework.run(op, {input("weight", weight->second), output("out", hidden)});
  }

  static std::vector<std::pair<std::string, std::string>> steps() {
    std::vector<std::pair<std::string, std::string>> all{{"aten::embedding", "embed"}};
    for (int layer = 0; layer < kLayers; ++layer) {
      const std::string path = fmt::format("layers.{}", layer);
      all.insert(all.end(), {{"aten::rms_norm", path + ".norm"},
                             {"aten::mm", path + ".attn.qkv"},
                             {"aten::softmax", path + ".attn"},
                             {"aten::mm", path + ".attn.out"},
                             {"aten::mm", path + ".mlp.up"},
                             {"aten::silu", path + ".mlp"},
                             {"aten::mm", path + ".mlp.down"}});
    }
    all.emplace_back("aten::mm", "head");
    return all;
  }

  void forward() {
    for (const auto& [op, module] : steps()) run(op, module);
  }

  void call_from_torch(const std::string& file) {
    call_from({{events::Language::kPython, "run", "/env/site-packages/torch/" + file, 1},
               {events::Language::kPython, "step", "train.py", 9}});
  }

  void train() {
    forward();
    call_from_torch("autograd/__init__.py");
    const auto all = steps();
    for (auto step = all.rbegin(); step != all.rend(); ++step) run(step->first + "_backward", step->second);
    call_from_torch("optim/adam.py");
    framework.enter_module("", "");
    for (const auto& [module, weight] : weights) framework.run("aten::add_", {output("self", weight)});
    call_from({});
  }

  ExecHandle graph() {
    return instantiate(capture([this] { forward(); }));
  }
  void stretch(const std::string& name, int count) {
    for (int at = 0; at < count; ++at) issue(kernel(fmt::format("{}{}", name, at), {}));
  }
  Diagram draw(const dot::View& view = {}) { return dot::draw(finish(), {}, view).diagram; }

  Framework framework{*this};
  View hidden{allocate(256), {8, 8}};
  std::map<std::string, View> weights;
};

bool has_frame(const Diagram& diagram, const std::string& label) {
  return std::ranges::count(diagram.clusters, label, &dot::Cluster::label) != 0;
}

// Around the first box whose title has this text, outermost first: "graph 1/layers.7/".
std::string frames_around(const Diagram& diagram, const std::string& title) {
  const auto box =
      std::ranges::find_if(diagram.boxes, [&](const auto& one) { return contains(one.lines[0].text, title); });
  REQUIRE_MESSAGE((box != diagram.boxes.end()), text_of(diagram));
  std::string frames;
  for (dot::ClusterIndex frame = box->cluster; frame; frame = diagram.clusters[*frame].parent)
    frames.insert(0, diagram.clusters[*frame].label + '/');
  return frames;
}

void check_that_it_fits(const Diagram& diagram) {
  constexpr int kPoints = 1200;  // 1,600 pixels
  const std::string svg = render(diagram, dot::Format::kSvg);
  CHECK(std::stoi(svg.substr(svg.find("<svg width=\"") + 12)) <= kPoints);
  CHECK(std::stoi(svg.substr(svg.find(" height=\"") + 9)) <= kPoints);
}

TEST_CASE_FIXTURE(Transformer, "a model shows its first layer, and the others as one box") {
  graph();
  const Diagram diagram = draw();
  CHECK(contains(text_of(diagram), "layers.1-23, 23 times: 161 nodes\nthe same kernels as layers.0\n"));
  CHECK(frames_around(diagram, "#1 aten::rms_norm") == "graph 1/layers.0/");
  CHECK(contains(text_of(diagram), "reads embed.weight (float32[8, 8])"));
  CHECK(nodes_in(diagram) == kNodesInForward);
  check_that_it_fits(diagram);
  CHECK(draw({.full = true}).clusters.size() == 1);
}

TEST_CASE_FIXTURE(Transformer, "a layer with other kernels is not folded in with the rest") {
  capture([this] {
    for (const auto& [op, module] : steps()) run(module == "layers.9.mlp" ? "aten::gelu" : op, module);
  });
  const std::string text = text_of(draw());
  for (const char* part : {"layers.1-8, 8 times", "aten::gelu", "layers.10-23, 14 times"})
    CHECK_MESSAGE(contains(text, part), text);
}

TEST_CASE_FIXTURE(Transformer, "a finding opens its module and no other layer") {
  const ExecHandle exec = graph();
  free(weights.at("layers.7.mlp.down").buffer);
  launch(exec);
  const Diagram diagram = draw();
  CHECK(frames_around(diagram, "#56 aten::mm") == "graph 1/layers.7/layers.7.mlp/");
  for (const char* part : {"layers.0-6, 7 times", "layers.8-23, 16 times", "error[stale-address]\n"})
    CHECK_MESSAGE(contains(text_of(diagram), part), text_of(diagram));
  CHECK_FALSE(has_frame(diagram, "layers.0"));
  CHECK(contains(text_of(diagram), "\nlayers.7.mlp.down.weight\nfloat32[8, 8], allocated at "));
  CHECK(std::ranges::count(diagram.links, "reads as weight", &dot::Link::label) == 1);
  CHECK(nodes_in(diagram) == kNodesInForward);
  check_that_it_fits(diagram);
}

TEST_CASE_FIXTURE(Transformer, "findings in every layer still fit, and the folds count them") {
  const ExecHandle exec = graph();
  for (const auto& [module, weight] : weights) free(weight.buffer);
  launch(exec);
  const Diagram diagram = draw();
  CHECK(contains(text_of(diagram), " marked nodes inside\n"));
  CHECK(std::ranges::count(diagram.boxes, dot::Look::kFaulty, &dot::Box::look) > 1);
  check_that_it_fits(diagram);
}

TEST_CASE_FIXTURE(Transformer, "forward, backward and optimiser are apart") {
  capture([this] { train(); });
  const Diagram diagram = draw();
  CHECK(frames_around(diagram, "layers.1-23").starts_with("forward/"));
  CHECK(frames_around(diagram, "layers.22-0").starts_with("backward/"));
  CHECK(frames_around(diagram, "aten::add_").starts_with("optimiser/"));
  CHECK(nodes_in(diagram) == 3 * kNodesInForward);
  const std::string svg = render(diagram, dot::Format::kSvg);
  const auto left_of = [&svg](const std::string& label) {
    return std::stod(svg.substr(svg.rfind(" x=\"", svg.find('>' + label + '<')) + 4));
  };
  CHECK(left_of("forward") < left_of("backward"));
  CHECK(left_of("backward") < left_of("optimiser"));
  check_that_it_fits(diagram);
}

TEST_CASE_FIXTURE(Transformer, "with no modules, NVTX ranges come before the call stack") {
  bool has_ranges = false;
  SUBCASE("ranges") { has_ranges = true; }
  SUBCASE("none") {}
  capture([&] {
    for (const std::string stage : {"encode", "decode"}) {
      if (has_ranges) range = "step/" + stage + " range";
      call_from({{.function = stage, .file = "app.cu", .line = 5, .module = "app"},
                 {.function = "main", .file = "app.cu", .line = 20, .module = "app"}});
      stretch(stage, 30);
    }
  });
  const Diagram diagram = draw({.around = "decode7", .radius = 0});
  CHECK(frames_around(diagram, "#37 decode7") == (has_ranges ? "graph 1/step/decode range/" : "graph 1/main/decode/"));
  CHECK(contains(text_of(diagram), has_ranges ? "encode range: 30 nodes\n" : "encode: 30 nodes\n"));
}

TEST_CASE_FIXTURE(Transformer, "no module's box bridges a missing edge") {
  const GraphHandle forked = capture([this] {
    forward();
    const StreamHandle side = new_stream();
    wait(side, stream);
    framework.enter_module("Net", "tail");
    framework.run("aten::zero_", {output("self", hidden)}, side);
    stretch("late", 30);
    framework.run("aten::fill_", {output("self", hidden)});
    wait(stream, side);
  });
  launch(instantiate(forked));
  const Diagram diagram = draw();
  const auto missing = std::ranges::find(diagram.links, dot::LinkLook::kMissing, &dot::Link::look);
  REQUIRE((missing != diagram.links.end()));
  CHECK_FALSE(has_path(diagram, missing->from, missing->to));
  CHECK(contains(text_of(diagram), "tail: 30 nodes\n"));
}

TEST_CASE_FIXTURE(Transformer, "--around takes a module, an operator or a tensor") {
  graph();
  const auto opened = [this](const std::string& wanted) {
    std::string titles;
    for (const dot::Box& box : draw({.around = wanted, .radius = 0}).boxes) {
      if (box.nodes.size() == 1 && contains(box.lines.at(1).text, "layers.")) titles += box.lines[0].text + ';';
    }
    return titles;
  };
  CHECK(contains(opened("layers.1.mlp"), "#12 aten::mm;#13 aten::silu;#14 aten::mm;"));
  CHECK_FALSE(contains(opened("layers.1"), "#85 "));  // of layers.12
  CHECK(contains(opened("softmax"), "#10 aten::softmax;"));
  CHECK(opened("aten::softmax") == opened("softmax"));
  CHECK(contains(opened("layers.20.attn.qkv.weight"), "#142 aten::mm;"));
  CHECK_THROWS_AS(opened("layers.99"), Error);
}

TEST_CASE_FIXTURE(Transformer, "a hostile module's name stays text in a frame") {
  capture([this] {
    forward();
    for (const char* op : {"<b>&\"", "aten::mm"}) run(op, "</TD>\\N\x1b");
  });
  const std::string svg = render(draw({.around = "<b>&\"", .radius = 0}), dot::Format::kSvg);
  CHECK(contains(svg, ">&lt;/TD&gt;\\N\uFFFD</text>"));
  CHECK_FALSE(contains(svg, "<b>"));
}

}  // namespace
}  // namespace graphlint::test
