// `graphlint graphs`, by the line that made them.
#include <nlohmann/json.hpp>

#include "report/graph_listing.h"
#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Buckets : Story {
  Buckets() {
    std::vector<ExecHandle> execs;
    for (const std::uint64_t rows : {8, 4, 2}) {
      issue(step, {}, 1);  // a warm-up
      execs.push_back(instantiate(capture([&] { framework.run("aten::relu", {input("self", {in, {rows, 4}})}); }, 10)));
    }
    for (int round = 0; round < 30; ++round) {
      issue(copy(in.part(0, 512), out.part(0, 512)), {}, 20);
      launch(execs[round % 3]);
      issue(kernel("sample", {reads(out)}), {}, 30), issue(kernel("sample", {reads(out)}), {}, 30);
      if (round % 2 == 0) issue(kernel("penalise", {}), {}, 31);
      if (round == 7) wait_here(41);
      wait_here(40), wait_here(42, "cuEventQuery");
    }
  }
};

}  // namespace

TEST_CASE_FIXTURE(Buckets, "the graphs of one line are listed together, with what runs between their launches") {
  CHECK(report::sites_as_text(finish()) == R"(3 graphs (1-3): captured at app.cu:10
  nodes     1 each
  launches  30
  differ in `self` of aten::relu, from float32[2, 4] to float32[8, 4]
  outside   up to 1000 bytes each
  copied in 512 bytes before a launch, at app.cu:20
  eager     2.5 before a launch: 2 at app.cu:30, 0.5 at app.cu:31
  waits     1 before a launch, at app.cu:40

3 graphs
--each lists every graph
)");
}

TEST_CASE_FIXTURE(Buckets, "the JSON has the sites beside every graph") {
  const auto listing = nlohmann::json::parse(report::graphs_as_json(finish(), nullptr));
  CHECK(listing["graphs"].size() == 3);
  const auto& site = listing["sites"].at(0);
  CHECK(site["graphs"] == nlohmann::json{1, 2, 3});
  CHECK(site["copied_bytes"][0]["per_launch"] == 512);
  CHECK(site["waits"][1]["location"]["line"] == 41);
}

STORY("all the kernels of one large copy count as that copy") {
  const ExecHandle exec = graph_of(step);
  for (int round = 0; round < 5; ++round) {
    framework.enter("aten::copy_", {output("self", {in}), input("src", {out})});
    for (int piece = 0; piece < 3; ++piece) issue(kernel("copy", {in_struct(in), in_struct(out)}), {}, 20);
    framework.leave();
    launch(exec);
  }
  const std::string text = report::sites_as_text(finish());
  CHECK(contains(text, "copied in 1000 bytes"));
  CHECK_FALSE(contains(text, "eager"));
}

STORY("lone graphs are listed as with --each, and only the busiest of many") {
  for (int line = 1; line <= 10; ++line) {
    const ExecHandle exec = instantiate(capture([&] { issue(step); }, line));
    for (int round = 0; round < line; ++round) launch(exec);
  }
  const std::string text = report::sites_as_text(finish());
  CHECK(text.starts_with("graph 10: captured at app.cu:10\n  nodes     1 kernel\n  launches  10\n"));
  CHECK_FALSE(contains(text, "graph 2:"));
  CHECK(contains(text, "and 2 other lines"));
}

}  // namespace graphlint::test
