#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "analyzers/describe.h"
#include "analyzers/escapes.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"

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

  void on_work(const model::Work& work) override { escapes_.note(work); }
  void on_graph_changed(const model::GraphChange& change) override { escapes_.note(change); }

  void on_launch(const model::Launch& launch) override { escapes_.note(launch); }

  // A capture that failed has no replay for anything to be missing from.
  void on_capture_closed(const model::Capture& capture) override {
    std::vector<Escape> escapes = escapes_.take(capture);
    if (!escapes.empty() && capture.ending == model::Capture::Ending::kEnded)
      report({model::snapshot(*capture.graph), capture.began, capture.stream, std::move(escapes)});
  }

 private:
  struct Leaky {
    std::shared_ptr<const model::Graph> graph;
    model::Call began;
    model::StreamName stream;
    std::vector<Escape> escapes;
  };

  // Work that escapes to one stream most likely has one cause, so it makes a series.
  void report(const Leaky& leaky) {
    std::map<model::StreamName, std::vector<const Escape*>> by_stream;
    for (const Escape& escape : leaky.escapes) by_stream[escape.stream].push_back(&escape);
    for (const auto& [stream, series] : by_stream) {
      for (std::span<const Escape* const> rest = series; !rest.empty(); rest = rest.subspan(1))
        report(leaky, rest, series.front()->worker.call);
    }
  }

  void report(const Leaky& leaky, std::span<const Escape* const> rest, const model::Call& first) {
    const model::Worker& worker = rest.front()->worker;
    const bool is_certain =
        std::ranges::any_of(rest, [](const Escape* escape) { return escape->shared_buffer != nullptr; });
    Sighting sighting{.level = is_certain ? Level::kError : Level::kWarning,
                      .call = worker.call,
                      .kernels = {worker.kernel},
                      .graph = leaky.graph->info.get(),
                      .ties = {Tie::of(*leaky.graph->info), Tie::series_from(first)}};
    rest.front()->add_ties(sighting.ties);
    findings_.report(kInfo, sighting, [&] {
      Finding finding = make_finding(leaky, rest);
      finding.formerly.part_of = first;
      return finding;
    });
  }

  static Finding make_finding(const Leaky& leaky, std::span<const Escape* const> escapes) {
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
    for (const Escape* escape : escapes.first(std::min(escapes.size(), kMostNamed))) {
      finding.picture.outside_work.push_back(escape->worker);
      if (escape != &first)
        finding.details.push_back(
            {fmt::format("so did {}, at {}", describe(escape->worker), where(escape->worker.call)),
             escape->worker.call});
    }
    if (escapes.size() > kMostNamed)
      finding.details.push_back({fmt::format("and work from {}", count_of(escapes.size() - kMostNamed, "more place"))});

    finding.help = help_for(first);
    return finding;
  }

  static std::string help_for(const Escape& escape) {
    const model::Call& call = escape.worker.call;
    if (escape.worker.launched_graph != 0) {
      return std::string(advice_for(model::Advice::kNestGraph, call,
                                    "a launch cannot be captured; capture that graph's work here instead, or add it "
                                    "with cudaGraphAddChildGraphNode"));
    }
    const std::string_view plain =
        call.has(&model::Stack::in_vendor_library) ? "set the library handle's stream to the capturing stream"
        : escape.stream.kind == model::StreamName::Kind::kCreated
            ? "issue it on the capturing stream, or fork its stream from the capture with an event"
            : "pass the capturing stream to this call, in its asynchronous form";
    return std::string(advice_for(model::Advice::kForkStream, call, plain));
  }

  Escapes escapes_{process_};
};

}  // namespace

const RuleEntry& escaped_work() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<EscapedWork>};
  return kEntry;
}

}  // namespace graphlint::analyzers
