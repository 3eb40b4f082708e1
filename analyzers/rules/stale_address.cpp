#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"
#include "model/frameworks/framework.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "stale-address",
    .level = Level::kError,
    .summary = "A graph is launched, or fails to instantiate, after device memory that it uses was released.",
    .what_happens =
        "The graph reads or overwrites whatever lies at that address now. Allocators hand addresses out again at "
        "once, so this usually gives wrong numbers and no error. It is an error for an exact range, a declared "
        "pointer or an operator's tensor, a warning for any other argument word, and a note for a word that may be "
        "padding. So is one that may be the end of another buffer, unless other work filled its own buffer and nothing "
        "else read that. Temporaries that a capture took from a pool that eager work also uses are reported at the "
        "capture. With `--probe footprints`, so is a pointer that a kernel loads from device memory and follows.",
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
        "A graph that is updated, captured again or never launched again; blocks that a capture took from a pool, "
        "while the "
        "pool lives and eager work has not taken their place; an input that torch.compile finds at its old address; "
        "an address mapped again inside its reservation; disabled nodes.",
};

// The allocation that took its place on the line that released it, or just above, if that is larger.
const model::Allocation* larger_replacement(const model::Allocation& old, const model::Memory& memory) {
  constexpr std::uint32_t kFewLines = 3;
  const model::AllocationRef& next = memory.find(old.made_before_release.begin);
  if (!old.released || !next || next->number != old.made_before_release.number || next->size <= old.size)
    return nullptr;
  const model::Frame *made = next->made.location(), *released = old.released->location();
  const bool is_near = made != nullptr && released != nullptr && made->file == released->file &&
                       made->function == released->function && released->line - made->line <= kFewLines;
  return is_near ? next.get() : nullptr;
}

class StaleAddress final : public StaleMemoryRule {
 public:
  explicit StaleAddress(Context context) : StaleMemoryRule(context, kInfo) {}

 private:
  [[nodiscard]] bool concerns(const model::Allocation& allocation) const override { return !allocation.is_host(); }

  void word(Finding& finding, const std::string& graph, const Stale& stale) const override {
    if (stale.is_temporary()) return word_temporary(finding, graph, stale);
    const model::Call& release = stale.loss.call;
    const bool is_unmapped = !stale.loss.allocation->released;
    const bool is_last_reference = stale.loss.allocation->kind == model::MemoryKind::kBlock &&
                                   release.stack != nullptr &&
                                   (release.stack->has_python || release.stack->framework != nullptr);
    finding.message =
        fmt::format("{} {} a buffer that was {}", graph, verb_of(*stale.use), is_unmapped ? "unmapped" : "freed");
    finding.label = fmt::format("{} {}",
                                is_unmapped         ? "unmaps"
                                : is_last_reference ? "drops the last reference to"
                                                    : "frees",
                                describe(*stale.use->allocation));
    stale.pointer != nullptr ? word_pointer(finding, *stale.pointer) : advise(finding, *stale.use->allocation, release);
  }

  static void word_pointer(Finding& finding, const model::DanglingPointer& pointer) {
    const std::string stored = pointer.stored.stack != nullptr ? ", last written at " + where(pointer.stored) : "";
    finding.details.insert(finding.details.begin() + 1,
                           {fmt::format("it loads that address from {}{}",
                                        pointer.table ? describe(*pointer.table) : "device memory", stored),
                            pointer.stored});
    finding.help = "write the new buffer's address into that table before the next launch, or keep the old buffer";
  }

  static void word_temporary(Finding& finding, const std::string& graph, const Stale& stale) {
    const model::Allocation& block = *stale.loss.allocation;
    finding.message = fmt::format("{} uses temporaries that its capture gave back to their pool", graph);
    finding.label = "captures with a pool that eager work also allocates from";
    finding.details.insert(finding.details.begin() + 1, {"that temporary is " + describe(block), block.made});
    finding.help = advice_for(model::Advice::kGiveCaptureOwnPool, block.made,
                              "give the capture a pool of its own, and keep that for as long as the graph");
  }

  void advise(Finding& finding, const model::Allocation& buffer, const model::Call& release) const {
    constexpr std::string_view kKeep =
        "keep the buffer for as long as the graph, or update the graph after replacing it";
    if (release.has(&model::Stack::in_backward_pass)) {
      finding.details.push_back({"the backward pass released this saved buffer, which each replay reads again"});
      finding.help = advice_for(model::Advice::kKeepSavedBuffers, release, kKeep);
    } else if (buffer.made.has(&model::Stack::makes_workspace)) {
      finding.help = "keep the library's workspaces for as long as any graph, or capture each graph on its own stream";
    } else if (const model::Allocation* larger = larger_replacement(buffer, process_.memory())) {
      finding.details.push_back({"it seems to have grown into " + describe(*larger), larger->made});
      finding.help = advice_for(model::Advice::kReserveLargest, release,
                                "allocate the buffer at its largest size, or update the graph whenever it grows");
    } else {
      finding.help = advice_for(model::Advice::kKeepBuffer, release, kKeep);
    }
  }
};

}  // namespace

const RuleEntry& stale_address() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<StaleAddress>, nullptr, events::Capability::kFrameworkBlocks};
  return kEntry;
}

}  // namespace graphlint::analyzers
