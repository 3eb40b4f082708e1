#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"
#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "stale-address",
    .level = Level::kError,
    .summary = "A graph is launched after device memory that it uses was released.",
    .what_happens =
        "The graph reads or overwrites whatever lies at that address now. Allocators hand addresses out again at "
        "once, so this usually gives wrong numbers and no error. It is an error for an exact range or a declared "
        "pointer, a warning for any other argument word, and a note for a word that may only be the end of another "
        "buffer, or padding.",
    .why =
        "A graph stores addresses, not variables or tensors, and does not keep memory alive. A tensor that dies goes "
        "back to its allocator's cache without any call to CUDA.",
    .bug = R"(with torch.cuda.graph(graph):
    y = model(x)
x = next_batch  # the graph still reads the old tensor's address
graph.replay())",
    .fix = R"(with torch.cuda.graph(graph):
    y = model(x)
x.copy_(next_batch)
graph.replay())",
    .stays_quiet =
        "A graph that is updated, captured again or never launched again; blocks of a graph's private pool while the "
        "pool lives; an address mapped again inside its reservation; disabled nodes.",
};

bool is_compiled_code(const model::Stack& stack) {
  return std::ranges::any_of(stack.frames, [](const model::Frame* frame) {
    return model::contains_any(frame->file, {"torchinductor", "_inductor/", "_aot_autograd/"});
  });
}

void advise(Finding& finding, const model::Call& release) {
  if (release.has(&model::Stack::in_backward_pass)) {
    const bool is_donated = is_compiled_code(*release.stack);
    finding.details.push_back({fmt::format("the backward pass released this {} buffer, which each replay reads again",
                                           is_donated ? "saved or donated" : "saved")});
    finding.help = is_donated ? "pass `retain_graph=True` and set `torch._functorch.config.donated_buffer = False`, or "
                                "capture the forward pass too"
                              : "pass `retain_graph=True`, or capture the forward pass too";
  } else if (release.has(&model::Stack::in_pytorch)) {
    finding.help = "keep the tensor for as long as the graph, and `copy_` new values into it instead of replacing it";
  } else if (release.has(&model::Stack::in_cupy)) {
    finding.help =
        "keep the array for as long as the graph and assign into it with `array[...] = values`; give temporaries a "
        "memory pool of their own";
  } else {
    finding.help = "keep the buffer for as long as the graph, or update the graph after replacing it";
  }
}

class StaleAddress final : public StaleMemoryRule {
 public:
  explicit StaleAddress(Context context) : StaleMemoryRule(context, kInfo) {}

 private:
  [[nodiscard]] bool concerns(const model::Allocation& allocation) const override { return !allocation.is_host(); }

  void word(Finding& finding, const std::string& graph, const Stale& stale) const override {
    const model::Call& release = stale.loss.call;
    const bool is_unmapped = !stale.loss.allocation->released;
    const bool is_last_reference = stale.loss.allocation->kind == model::MemoryKind::kBlock &&
                                   (release.has(&model::Stack::has_python) || release.has(&model::Stack::in_pytorch));
    finding.message =
        fmt::format("{} {} a buffer that was {}", graph, verb_of(*stale.use), is_unmapped ? "unmapped" : "freed");
    finding.label = fmt::format("{} {}",
                                is_unmapped         ? "unmaps"
                                : is_last_reference ? "drops the last reference to"
                                                    : "frees",
                                describe(*stale.use->allocation));
    advise(finding, release);
  }
};

}  // namespace

const RuleEntry& stale_address() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<StaleAddress>, nullptr, events::Capability::kFrameworkBlocks};
  return kEntry;
}

}  // namespace graphlint::analyzers
