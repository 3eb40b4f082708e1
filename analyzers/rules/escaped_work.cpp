#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/describe.h"
#include "analyzers/escapes.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "escaped-work",
    .level = Level::kError,
    .summary = "Work issued during a capture ran at once, and is in no replay.",
    .what_happens =
        "The work runs once, at capture time, on whatever its buffers held then. Every replay leaves it out, and no "
        "call fails. It is an error when the work touches memory that the capture allocated or wrote, and otherwise a"
        " warning.",
    .why =
        "A capture records one stream and the streams forked from it by an event. A launch with no stream, a library "
        "handle bound to another stream and a side stream that never waited for the capture are all outside it.",
    .bug = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
scale<<<grid, block, 0, stream>>>(data);
cublasSaxpy(handle, n, &a, data, 1, out, 1);  // on the handle's stream)",
    .fix = R"(cublasSetStream(handle, stream);
cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
scale<<<grid, block, 0, stream>>>(data);
cublasSaxpy(handle, n, &a, data, 1, out, 1);)",
    .stays_quiet = "Other threads' unrelated work, and a library's one-off set-up of its own memory.",
};

class EscapedWork final : public Rule {
 public:
  using Rule::Rule;

  void on_work(model::Work& work) override { work.explained |= escapes_.note(work); }
  void on_graph_changed(const model::GraphChange& change) override { escapes_.note(change); }

  // The error of a capture that failed is its one finding, and an empty graph's launch is empty-graph's.
  void on_capture_closed(const model::Capture& capture) override {
    std::vector<Escape> escapes = escapes_.take(capture);
    if (escapes.empty() || capture.ending != model::Capture::Ending::kEnded) return;
    Leaky leaky{model::snapshot(*capture.graph), capture.began, capture.stream, std::move(escapes)};
    if (model::has_work(*leaky.graph)) return report(leaky);
    empty_[capture.graph->info->number] = std::move(leaky);
  }

  void on_launch(model::Launch& launch) override {
    escapes_.note(launch);
    if (launch.changes.graph && !empty_.empty() && !model::has_work(launch.executable.graph()))
      empty_.erase(launch.executable.source().number);
  }

  void on_process_end() override {
    for (const auto& [number, leaky] : empty_) report(leaky);
  }

 private:
  struct Leaky {
    std::shared_ptr<const model::Graph> graph;
    model::Call began;
    model::StreamName stream;
    std::vector<Escape> escapes;
  };

  // All that escapes to one stream has one cause, so the first stands for it.
  void report(const Leaky& leaky) {
    std::map<model::StreamName, std::vector<const Escape*>> by_stream;
    for (const Escape& escape : leaky.escapes) by_stream[escape.stream].push_back(&escape);
    for (const auto& [stream, escapes] : by_stream) {
      const bool is_certain =
          std::ranges::any_of(escapes, [](const Escape* escape) { return escape->shared_buffer != nullptr; });
      findings_.report(kInfo, is_certain ? Level::kError : Level::kWarning, escapes.front()->worker.call,
                       [&, &escapes = escapes] { return make_finding(leaky, escapes); });
    }
  }

  static Finding make_finding(const Leaky& leaky, const std::vector<const Escape*>& escapes) {
    constexpr std::size_t kMostNamed = 6;
    const Escape& first = *escapes.front();
    Finding finding{.message = fmt::format("{} ran during the capture of {}, and is in no replay",
                                           describe(first.worker), name_of(*leaky.graph->info)),
                    .label = fmt::format("runs at once, on {}", first.stream.text()),
                    .picture = {.graph = leaky.graph}};
    finding.details.push_back(
        {fmt::format("the capture began at {}, on {}", where(leaky.began), leaky.stream.text()), leaky.began});
    if (first.shared_buffer) {
      finding.details.push_back(
          {fmt::format("it uses {}, which the graph has not written yet", describe(*first.shared_buffer)),
           first.shared_buffer->made});
    }
    for (const Escape* escape : std::span(escapes).first(std::min(escapes.size(), kMostNamed))) {
      finding.picture.outside_work.push_back(escape->worker);
      if (escape != &first)
        finding.details.push_back(
            {fmt::format("so did {}, at {}", describe(escape->worker), where(escape->worker.call)),
             escape->worker.call});
    }
    if (escapes.size() > kMostNamed)
      finding.details.push_back({fmt::format("and work from {}", count_of(escapes.size() - kMostNamed, "more place"))});
    if (first.worker.kernel != nullptr) finding.kernels.push_back(first.worker.kernel);
    finding.help = help_for(first);
    return finding;
  }

  static std::string help_for(const Escape& escape) {
    const model::Call& call = escape.worker.call;
    if (call.has(&model::Stack::in_pytorch) && call.has(&model::Stack::has_python)) {
      return "fork the stream with `side.wait_stream(torch.cuda.current_stream())` and join it afterwards, or do the "
             "work on the capturing stream";
    }
    if (call.has(&model::Stack::in_vendor_library)) return "set the library handle's stream to the capturing stream";
    return escape.stream.kind == model::StreamName::Kind::kCreated
               ? "issue it on the capturing stream, or fork its stream from the capture with an event"
               : "pass the capturing stream to this call, in its asynchronous form";
  }

  Escapes escapes_{process_};
  std::map<std::uint32_t, Leaky> empty_;
};

}  // namespace

const RuleEntry& escaped_work() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<EscapedWork>};
  return kEntry;
}

}  // namespace graphlint::analyzers
