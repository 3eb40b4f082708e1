#include <fmt/core.h>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "stale-host-address",
    .level = Level::kError,
    .summary = "A graph is launched after host memory that it uses was released.",
    .what_happens =
        "The graph copies from or to a returned stack frame, a freed heap block or a pinned buffer that has a new "
        "owner. That gives wrong numbers, corrupts the heap, or crashes inside the driver.",
    .why =
        "An eager copy from pageable memory has read its source by the time it returns. A captured copy stores only "
        "the address, and reads it again in every replay.",
    .bug = R"(void upload(cudaStream_t capturing) {
  Params params = defaults();
  cudaMemcpyAsync(device, &params, sizeof params, cudaMemcpyHostToDevice, capturing);
})",
    .fix = R"(Params* params;  // from cudaMallocHost, and kept for as long as the graph
void upload(cudaStream_t capturing) {
  cudaMemcpyAsync(device, params, sizeof *params, cudaMemcpyHostToDevice, capturing);
})",
    .stays_quiet = "A frame that is still live at the launch, and a buffer that is rewritten between replays.",
};

class StaleHostAddress final : public StaleMemoryRule {
 public:
  explicit StaleHostAddress(Context context) : StaleMemoryRule(context, kInfo) {}

 private:
  [[nodiscard]] bool concerns(const model::Allocation& allocation) const override { return allocation.is_host(); }

  void word(Finding& finding, const std::string& graph, const Stale& stale) const override {
    const model::Allocation& allocation = *stale.use->allocation;
    const model::Call& release = stale.loss.call;
    if (allocation.kind == model::MemoryKind::kStack) {
      finding.message =
          fmt::format("{} {} a local variable of a function that has returned", graph, verb_of(*stale.use));
      finding.label = "records the variable's address, not its value";
      finding.help = "use a pinned buffer that lives as long as the graph, or pass the value as a kernel argument";
      return;
    }
    const bool is_unregistered = stale.loss.allocation->was_unregistered;
    const bool is_last_reference =
        allocation.kind == model::MemoryKind::kBlock && release.has(&model::Stack::has_python);
    finding.message = fmt::format("{} {} host memory that was {}", graph, verb_of(*stale.use),
                                  is_unregistered ? "unregistered" : "freed");
    finding.label = fmt::format("{} {}",
                                is_unregistered     ? "unregisters"
                                : is_last_reference ? "drops the last reference to"
                                                    : "frees",
                                describe(allocation));
    finding.help = advice_for(model::Advice::kKeepHostBuffer, release,
                              "keep the host buffer for as long as the graph: every replay uses it again");
  }
};

}  // namespace

const RuleEntry& stale_host_address() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<StaleHostAddress>, nullptr, events::Capability::kHostMemory};
  return kEntry;
}

}  // namespace graphlint::analyzers
