#include <doctest/doctest.h>

#include <future>

#include "cgraph/session.h"
#include "tests/dump/dump_writer.h"
#include "tests/support/files.h"
#include "trace/error.h"

namespace graphlint::test {
namespace {

using Kind = model::NodeKind;

std::string recorded(const std::string& name) { return trace::read_file(source_path("tests/dumps") / (name + ".dot")); }
analyzers::Analysis check(const std::string& text) { return dump::check_dump_text(text, "in.dot"); }

std::vector<Kind> kinds_in(const analyzers::Analysis& analysis) {
  std::vector<Kind> kinds;
  model::for_each_node(*analysis.graphs.at(0).graph,
                       [&](const model::Node& node) { kinds.push_back(node.action->kind); });
  return kinds;
}

int edges_in(const analyzers::Analysis& analysis) {
  std::size_t edges = 0;
  model::for_each_node(*analysis.graphs.at(0).graph,
                       [&](const model::Node& node) { edges += node.dependencies.size(); });
  return static_cast<int>(edges);
}

std::string refusal_of(const std::string& text) {
  try {
    check(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string replaced(std::string text, const std::string& part, const std::string& with) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + with.size()))
    text.replace(at, part.size(), with);
  return text;
}

std::string owner_of(int graph, int child) {
  return fmt::format("subgraph cluster_{0} {{ label=\"graph_{0}\"\nn{0} [label=\"0\ngraph_{1}\n\"] }}\n", graph, child);
}

TEST_CASE("plain and verbose dumps give the same kinds and edges") {
  for (const std::string style : {"_plain", "_verbose"}) {
    CAPTURE(style);
    const auto captured = check(recorded("captured_kinds" + style)), nested = check(recorded("nested" + style));
    CHECK(kinds_in(captured) == std::vector{Kind::kEventWait, Kind::kCopy, Kind::kMemset, Kind::kAllocation,
                                            Kind::kKernel, Kind::kCopy, Kind::kFree, Kind::kHost, Kind::kEventRecord});
    CHECK(edges_in(captured) == 9);
    CHECK(nested.graphs.size() == 1);
    CHECK(kinds_in(nested) == std::vector{Kind::kEmpty, Kind::kChildGraph, Kind::kKernel, Kind::kKernel, Kind::kKernel,
                                          Kind::kConditional, Kind::kKernel});
    CHECK(edges_in(nested) == 4);
    CHECK(captured.findings.size() + nested.findings.size() == 0);
  }
}

TEST_CASE("a verbose dump gives shapes, ranges, allocations and the order of dependencies") {
  const auto analysis = check(recorded("captured_kinds_verbose"));
  const auto& nodes = analysis.graphs[0].graph->nodes;
  CHECK(nodes[4].action->kernel->short_name == "scale");
  CHECK(nodes[4].action->grid == events::Dim3{2, 1, 1});
  CHECK(nodes[5].action->uses[1].region.address == 0x7F34DE801000);
  CHECK(nodes[5].action->uses[1].region.width == 4096);
  REQUIRE(nodes[3].action->allocation.get() != nullptr);
  CHECK(nodes[5].action->uses[0].allocation.get() == nodes[3].action->allocation.get());
  CHECK(nodes[6].action->allocation.get() == nodes[3].action->allocation.get());
  CHECK(nodes[5].dependencies[0].index == 4);

  DumpWriter dump;
  dump.kernel("gemm", {}, R"(\{32,2\},384,231424)");
  const auto action = dump.check().graphs[0].graph->nodes[0].action;
  CHECK(action->grid == events::Dim3{32, 2, 1});
  CHECK(action->block == events::Dim3{384, 1, 1});
  CHECK(action->shared_bytes == 231424);
}

TEST_CASE("only the verbose dump of the faulty graph shows its missing edge") {
  const auto faulty = check(recorded("missing_edge_bug_verbose"));
  REQUIRE(faulty.findings.size() == 1);
  CHECK(faulty.findings[0].rule->id == "missing-edge");
  CHECK(faulty.findings[0].details.back().text == "in the dump: graph_7_node_0, graph_7_node_1");
  for (const char* name : {"missing_edge_bug_plain", "missing_edge_ok_verbose", "torch_backward"})
    CHECK(check(recorded(name)).findings.empty());
  const auto plain = check(recorded("missing_edge_bug_plain")).blind_spots;
  REQUIRE(plain.size() == 2);
  CHECK(contains(*plain.begin(), "stale-address"));
  CHECK_FALSE(contains(*plain.begin(), "missing-edge"));
  CHECK(contains(*plain.rbegin(), "no addresses"));
}

TEST_CASE("an address that is handed out again is another allocation") {
  DumpWriter dump;
  const int freed = dump.free(0x1000, {dump.memset(0x1000, {dump.allocate(0x1000)})});
  const int again = dump.allocate(0x1000, {freed});
  SUBCASE("and may be used after its own node") {
    dump.memset(0x1010, {again});
    CHECK(dump.check().findings.empty());
  }
  SUBCASE("but not beside it") {
    dump.memset(0x1010, {freed});
    CHECK(dump.check().findings.at(0).rule->id == "graph-allocation-order");
  }
}

TEST_CASE("line endings, a byte-order mark, comments and unknown rows change nothing") {
  const std::string clean = recorded("missing_edge_bug_verbose");
  for (const std::string& text :
       {replaced(clean, "\n", "\r\n"), replaced("// note\n" + clean, "\n", "\r"), "\xEF\xBB\xBF" + clean,
        "/* \" */ // {\n" + clean, replaced(clean, "| {kind", "| {new | row} | {{a | b} | {1 | 2}} | odd | {kind")}) {
    const auto analysis = check(text);
    CHECK(kinds_in(analysis) == std::vector{Kind::kMemset, Kind::kCopy, Kind::kKernel});
    CHECK(analysis.findings.size() == 1);
  }
}

TEST_CASE("a name longer than cgraph's buffer is read whole") {
  DumpWriter dump;
  dump.kernel(std::string(40'000, 'k'));
  CHECK(dump.check().graphs[0].graph->nodes[0].action->kernel->full_name.size() == 40'000);
}

TEST_CASE("a dump cut at any byte is refused, and does not spoil the next") {
  const std::string whole = recorded("missing_edge_bug_verbose");
  for (std::size_t size = 7; size < whole.rfind('}'); ++size)
    REQUIRE(contains(refusal_of(whole.substr(0, size)), "cut off"));
  CHECK(refusal_of(whole.substr(0, whole.find("DtoD"))) ==
        "in.dot:7: it is cut off inside the quoted text that begins on this line");
  CHECK(check(whole).findings.size() == 1);
}

TEST_CASE("bad input is refused with its cause and line") {
  const std::string whole = recorded("missing_edge_bug_verbose");
  CHECK(refusal_of(replaced(whole, "[headlabel=1]", "[headlabel==1]")) ==
        "in.dot:23: it is not valid DOT: syntax error near '='");
  CHECK(check(whole).findings.size() == 1);
  CHECK(refusal_of("digraph deps {\n\n  a -> b\n}") ==
        "in.dot:3: it is no CUDA graph dump: node \"a\" is in no cluster labelled graph_N");
  CHECK(contains(refusal_of("digraph {}"), "no cluster"));
  CHECK(contains(refusal_of("graph {}"), "not directed"));
  CHECK(contains(refusal_of(whole + whole), "after the end"));
  CHECK(contains(refusal_of("digraph {" + owner_of(1, 2) + "}"), "graph_2, which is not in the file"));
}

TEST_CASE("input that would explode is refused") {
  CHECK(contains(refusal_of("digraph {" + owner_of(1, 2) + owner_of(2, 1) + "}"), "contain each other"));
  CHECK(
      contains(refusal_of("digraph {" + owner_of(1, 3) + owner_of(2, 3) + owner_of(3, 1) + "}"), "another node holds"));
  CHECK(contains(refusal_of("digraph { {a b} -> {c d} }"), "groups nodes"));
  CHECK(contains(refusal_of("digraph " + std::string(100'000, '{')), "nested"));
  std::string deep = "digraph { subgraph cluster_100 { label=\"graph_100\" }\n", attributes;
  for (int graph = 0; graph < 100; ++graph) {
    deep += owner_of(graph, graph + 1);
    attributes += fmt::format("a{}=1 ", graph);
  }
  CHECK(contains(refusal_of(deep + "}"), "limit of 64"));
  CHECK(contains(refusal_of("digraph { n [" + attributes + "] }"), "limit of 32"));
}

TEST_CASE("dumps can be checked from several threads") {
  const std::string text = recorded("nested_verbose");
  const auto count_nodes = [&text] {
    std::uint64_t nodes = 0;
    for (int round = 0; round < 50; ++round) nodes += check(text).processes[0].nodes;
    return nodes;
  };
  auto other = std::async(std::launch::async, count_nodes);
  CHECK(count_nodes() + other.get() == 700);
}

TEST_CASE("a word that cgraph would quote in a long message is refused in a short one") {
  CHECK(refusal_of("digraph {\n" + std::string(999, '1') + "a }") ==
        "in.dot:2: it is not valid DOT: " + std::string(80, '1') + " is neither a name nor a number");
  CHECK(contains(refusal_of("digraph { 1.2.3 }"), "neither a name nor a number"));
  CHECK(refusal_of("digraph a\n" + std::string(1024, 'w') + " {}") ==
        "in.dot:2: it is not valid DOT: syntax error near '" + std::string(73, 'w'));
}

TEST_CASE("a message of any length from Graphviz is kept, and is not the next session's") {
  const std::string message(5000, 'm');
  {
    const cgraph::Session session;
    agerr(AGERR, "%s\n", message.c_str());
    CHECK(cgraph::last_error() == message);
  }
  const cgraph::Session session;
  CHECK(cgraph::last_error().empty());
}

TEST_CASE("a long key with many values is not copied for each") {
  const std::string key(100'000, 'k');  // copies would take 10 GB
  const std::string row = "| {" + key + std::string(100'000, '|') + "} ";
  CHECK(check(replaced(recorded("missing_edge_bug_verbose"), "| {kind", row + "| {kind")).findings.size() == 1);
}

TEST_CASE("a value that many nodes, edges or clusters share counts towards the size limit for each") {
  const std::string list = "[label=\"0\n" + std::string(500'000, 'k') + "\"]";
  std::string nodes, chain = "n", clusters;
  for (int at = 0; at < 300; ++at) {
    nodes += fmt::format(" n{}", at);
    chain += fmt::format("->n{}", at);
    clusters += " {}";
  }
  const auto dump_of = [](const std::string& body) { return "digraph { subgraph c { label=graph_1 " + body + "} }"; };
  for (const std::string& text : {dump_of("node" + list + nodes), dump_of("NODE [shape=box]" + list + nodes),
                                  dump_of(chain + list), "digraph { graph" + list + clusters + "}"})
    CHECK(contains(refusal_of(text), "shared attributes written out"));
  CHECK(check(dump_of("node [label=\"0\nEMPTY\"] own" + list + nodes)).processes[0].nodes == 301);
}

TEST_CASE("a dump whose lines end in CR alone keeps its kinds and its line numbers") {
  const std::string plain = recorded("captured_kinds_plain");
  CHECK(kinds_in(check(replaced(plain, "\n", "\r"))) == kinds_in(check(plain)));
  CHECK(refusal_of("digraph {\r\r= }").starts_with("in.dot:3: "));
}

TEST_CASE("a cycle, which keeps the order rules from running, is a blind spot") {
  const std::string said =
      "the order of nodes in graph 1 (graph_1): its edges form a cycle, which CUDA cannot instantiate";
  DumpWriter dump;
  dump.memset(0x1000);
  dump.memset(0x1000);
  CHECK_FALSE(dump.check().blind_spots.contains(said));
  dump.kernel("b", {dump.kernel("a", {3})});
  CHECK(dump.check().blind_spots.contains(said));
  const std::string child = "subgraph c { label=graph_2 node [label=\"0\nEMPTY\"] a -> b -> a }";
  CHECK(check("digraph {" + owner_of(1, 2) + child + "}").blind_spots.contains(said));
}

}  // namespace
}  // namespace graphlint::test
