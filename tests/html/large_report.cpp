// Writes a large job's sources, report page and JSON report into a folder. The job has 4 ranks with 5 graphs each, and
// each graph has 10 faults: 7 freed weights, 2 missing edges and a memset that escapes the capture.
#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>

#include "report/html.h"
#include "report/json.h"
#include "tests/support/operators.h"

namespace graphlint::test {
namespace {

constexpr int kRanks = 4, kGraphsOfRank = 5, kLayers = 14, kFreedWeights = 7;

// Source files that grow a line for each call that needs one of its own.
class Program {
 public:
  events::FrameDefined line(const std::string& file, const std::string& function, const std::string& code) {
    std::vector<std::string>& lines = files_[file];
    lines.push_back("    " + code);
    return {events::Language::kPython, function, file, static_cast<std::uint32_t>(lines.size())};
  }

  void save(const trace::Path& folder) const {
    for (const auto& [name, lines] : files_) {
      std::filesystem::create_directories((folder / name).parent_path());
      std::ofstream file(folder / name);
      for (const std::string& line : lines) file << line << '\n';
    }
  }

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

// Adds what a scenario does not say: its rank, and the NVTX range that names a graph.
class RankChecker final : public trace::RecordSink {
 public:
  explicit RankChecker(int rank) : rank_(rank) {}

  void record(std::uint8_t kind, events::Bytes payload) override {
    if (kind == events::ProcessStarted::kKind)
      return pass(&events::ProcessStarted::rank, std::to_string(rank_), payload);
    if (kind == events::CaptureBegan::kKind) return pass(&events::CaptureBegan::range, graph_name, payload);
    checker.record(kind, payload);
  }

  analyzers::Checker checker{{.keep_graphs = analyzers::KeepGraphs::kYes}};
  events::NameId graph_name{};

 private:
  template <class Event, class Value>
  void pass(Value Event::*field, const Value& value, events::Bytes payload) {
    Event event;
    trace::decode(payload, event);
    event.*field = value;
    checker.write(event);
  }

  int rank_;
};

class Rank {
 public:
  Rank(Program& program, int rank) : program_(program), rank_(rank), sink_(rank) {}

  analyzers::Analysis run() {
    for (int graph = 1; graph <= kGraphsOfRank; ++graph) serve(graph);
    job_.write(events::ProcessEnded{events::ProcessEnded::How::kFinished});
    job_.write(events::TraceEnded{1});
    return sink_.checker.finish();
  }

 private:
  // Only the stack names the caller, so only a search of stacks finds it.
  void at(const std::string& file, const std::string& function, const std::string& code) {
    job_.call_from({program_.line(file, function, code), caller_});
  }

  void serve(int graph) {
    caller_ = program_.line("serve/main.py", fmt::format("warm_up_r{}g{}", rank_, graph), "serve(model)");
    at("serve/model.py", "build", "weights = [torch.empty(16, 16) for _ in layers]");
    std::vector<View> weights;
    for (int layer = 0; layer < kLayers; ++layer) {
      weights.push_back({job_.allocate(1024), {16, 16}});
      torch_.name(weights.back(), fmt::format("layers.{}.mlp.weight", layer));
    }
    const ExecHandle exec = capture(graph, weights);
    for (int freed = 0; freed < kFreedWeights; ++freed) {
      const int layer = 2 * freed + graph % 2;
      const std::string remark = freed == 0 ? "  # " + std::string(450, 'x') + " end of the long line" : "";
      at(fmt::format("serve/stage{}/weights.py", rank_), "swap",
         fmt::format("model.layers[{}].mlp.weight.data = checkpoint.load_tensor(name, device=device){}", layer,
                     remark));
      job_.free(weights.at(static_cast<std::size_t>(layer)).buffer);
    }
    at("serve/capture.py", "replay", "graph.replay()");
    job_.launch(exec);
    job_.synchronize();
  }

  ExecHandle capture(int graph, const std::vector<View>& weights) {
    std::vector<View> states;
    for (int state = 0; state <= 2 * kLayers; ++state) states.push_back({job_.allocate(256), {4, 16}});
    const std::array<Buffer, 5> spare{job_.allocate(), job_.allocate(), job_.allocate(), job_.allocate(),
                                      job_.allocate()};
    sink_.graph_name = job_.intern(graph == 1 ? "prefill" : "decode");
    at("serve/capture.py", "capture", "with torch.cuda.graph(graph):");
    job_.begin_capture();
    for (std::size_t layer = 0; layer < weights.size(); ++layer) add_layer(layer, weights[layer], &states[2 * layer]);
    torch_.enter_module("", "");
    add_race(memset(spare[0]), copy(spare[1], spare[0]));
    add_race(job_.kernel("sample", {writes(spare[2])}), copy(spare[3], spare[2]));
    at("serve/metrics.py", "reset", "counters.zero_()");
    job_.issue(memset(spare[4]), job_.new_stream());
    return job_.instantiate(job_.end_capture());
  }

  void add_layer(std::size_t layer, const View& weight, const View* states) {
    at("serve/model.py", "forward", "x = self.mlp(self.norm(x))");
    torch_.enter_module("Net", fmt::format("layers.{}.norm", layer));
    torch_.run("aten::rms_norm", {input("self", states[0]), output("out", states[1])});
    torch_.enter_module("Net", fmt::format("layers.{}.mlp", layer));
    torch_.run("aten::mm", {input("self", states[1]), input("mat2", weight), output("out", states[2])});
  }

  void add_race(const Operation& first, const Operation& second) {
    const StreamHandle side = job_.new_stream();
    job_.wait(side, job_.stream);
    at("serve/overlap.py", "overlap", "produce(tokens)");
    job_.issue(first);
    at("serve/overlap.py", "overlap", "result.copy_(tokens, non_blocking=True)");
    job_.issue(second, side);
    job_.wait(job_.stream, side);
  }

  Program& program_;
  int rank_;
  RankChecker sink_;
  Scenario job_{&sink_};
  Framework torch_{job_};
  events::FrameDefined caller_;
};

// Gives each finding what a test session and a policy would, and makes the last one about no graph.
void vary(std::vector<analyzers::Finding>& findings) {
  for (analyzers::Finding& finding : findings) {
    const model::GraphInfo& graph = *finding.picture.graph->info;
    finding.tests = {fmt::format("tests/test_layers.py::test_rotary[{}]", 256 << graph.number)};
    if (graph.process.number == 0) finding.tests.insert("tests/test_serve.py::TestSwap::test_weights[<b>&a=1#]");
    if (finding.rule->id == "escaped-work") finding.level = analyzers::Level::kNote;
    if (finding.rule->id == "stale-address") finding.help = "keep the tensor, and `copy_` new values `<into>` it";
  }
  findings.back().picture = {};
}

void write_report(const trace::Path& folder) {
  Program program;
  analyzers::MergedAnalysis merged;
  for (int rank = 0; rank < kRanks; ++rank) merged.add(Rank(program, rank).run());
  program.save(folder);

  analyzers::Analysis analysis = merged.take();
  analysis.runs.resize(1);  // each scenario is a run of its own
  const report::Sources sources(folder);
  analyzers::Totals totals = totals_of(analysis);
  report::Report report{std::move(analysis), std::move(totals), sources};
  prepare_for_display(report);
  vary(report.analysis.findings);
  std::ofstream(folder / "large.html") << to_html(report);
  std::ofstream(folder / "large.json") << to_json(report);
}

}  // namespace
}  // namespace graphlint::test

int main(int count, char** arguments) try {
  if (count != 2) throw graphlint::Error("usage: large_report FOLDER");
  graphlint::test::write_report(arguments[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
