#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "unreplayed-host-effect",
    .level = Level::kWarning,
    .summary = "A CPU operator in a capture changes an older tensor, and the graph is launched more than once.",
    .what_happens = "A count, a random draw or a staged input on the CPU stays as the capture left it.",
    .why = "A graph holds only the GPU's work. What the CPU did during the capture happened once.",
    .bug = R"code(self.count = torch.zeros(())
with torch.cuda.graph(graph):
    self.count.add_(1))code",
    .fix = R"code(self.count = torch.zeros((), device="cuda")
with torch.cuda.graph(graph):
    self.count.add_(1))code",
    .stays_quiet =
        "CPU tensors that the capture made itself, and one that another line of the program writes between the "
        "launches.",
};

class UnreplayedHostEffect final : public Rule {
 public:
  using Rule::Rule;

  void on_host_effect(const model::HostEffect& effect) override {
    if (effect.capture != nullptr) {
      by_capture_[effect.capture->number].writes.try_emplace({effect.tensor.address, effect.call.stack},
                                                             Write{effect.call, &effect.op, effect.tensor});
      return;
    }
    for (auto& [number, capture] : by_capture_) {
      auto write = capture.writes.lower_bound({effect.tensor.address, nullptr});
      for (; write != capture.writes.end() && write->first.first == effect.tensor.address; ++write) {
        if (write->second.call.location() != effect.call.location() &&
            std::exchange(write->second.repeated_after, capture.launches) != capture.launches)
          ++write->second.repeats;
      }
    }
  }

  void on_launch(const model::Launch& launch) override {
    if (by_capture_.empty() || launch.failed) return;
    for (const model::CaptureNumber number : launch.executable.summary().captures) {
      const auto found = by_capture_.find(number);
      if (found == by_capture_.end() || ++found->second.launches != 2) continue;
      found->second.graph = launch.executable.snapshot();
      found->second.instantiated = launch.executable.instantiated;
    }
  }

  void on_process_end() override {
    for (const auto& [number, capture] : by_capture_) {
      for (const auto& [place, write] : capture.writes) {
        if (capture.launches > 1 && write.repeats < std::min<std::uint64_t>(2, capture.launches - 1))
          report(capture, write);
      }
    }
  }

 private:
  struct Write {
    model::Call call;
    const model::Operator* op = nullptr;
    model::Tensor tensor;
    std::uint64_t repeats = 0, repeated_after = 0;  // by hand, and after which launch last
  };
  struct Captured {
    std::map<std::pair<model::Address, const model::Stack*>, Write> writes;
    std::uint64_t launches = 0;
    std::shared_ptr<const model::Graph> graph;
    model::Call instantiated;
  };

  void report(const Captured& capture, const Write& write) {
    const model::GraphInfo& graph = *capture.graph->info;
    const Sighting sighting{.level = Level::kWarning,
                            .call = write.call,
                            .graph = &graph,
                            .ties = {{Tie::To::kExecutable, capture.instantiated.serial}}};
    findings_.report(kInfo, sighting, [&] {
      return Finding{
          .message = fmt::format("no launch of {} repeats what the CPU did during its capture", name_of(graph)),
          .label = fmt::format("{} changes `{}` ({}) on the CPU", write.op->name,
                               write.op->arguments[write.tensor.argument].name, write.tensor.layout->text()),
          .details = {{fmt::format("that happened once, and {} was launched {}", name_of(graph),
                                   times(capture.launches))}},
          .help = "keep that tensor on the GPU, or move the call out of the capture and make it at every launch",
          .picture = {.graph = capture.graph}};
    });
  }

  std::map<model::CaptureNumber, Captured> by_capture_;
};

}  // namespace

const RuleEntry& unreplayed_host_effect() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UnreplayedHostEffect>};
  return kEntry;
}

}  // namespace graphlint::analyzers
