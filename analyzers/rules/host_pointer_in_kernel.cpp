#include <fmt/core.h>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "host-pointer-in-kernel",
    .level = Level::kError,
    .summary = "A kernel node is given ordinary host memory, on a device that cannot reach it.",
    .what_happens =
        "The launch faults with an illegal address, which CUDA reports from some later call. The usual cause is a "
        "result that was left on the CPU. It is a warning when the kernel has no signature to declare the argument a "
        "pointer.",
    .why =
        "Unless the system shares its page tables with the GPU, a kernel can follow only pointers to device, pinned, "
        "registered or managed memory. Nothing checks that when a node is made.",
    .bug = R"(torch::Tensor result = model.forward(input).cpu();
finish<<<grid, block, 0, stream>>>(result.data_ptr<float>());)",
    .fix = R"(torch::Tensor result = model.forward(input);
finish<<<grid, block, 0, stream>>>(result.data_ptr<float>());)",
    .stays_quiet =
        "Pinned, registered and managed memory; devices with pageable memory access; words inside structs; a reference "
        "to an object, such as an empty functor, unless the launch faults; and "
        "NVIDIA's libraries, which pass host pointers that their kernels do not follow.",
};

class HostPointerInKernel final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    const auto check = [&](const model::Node& node, const model::Use& use) {
      if (use.certainty != model::Certainty::kReference)
        report(launch.executable, launch.call, node, use, level_of(use.certainty));
    };
    if (launch.changes.graph) model::for_each_use(launch.executable.graph(), check);
    for (const model::NodeEdit& edit : launch.changes.edits) {
      for (const model::Use& use : edit.gained) check(*edit.node, use);
    }
  }

  // Only a fault shows that a reference was followed.
  void on_fault(const model::Fault& fault) override {
    if (fault.noticed_by.result != events::Result::kIllegalAddress) return;
    for (const model::Executable* executable : fault.pending) {
      model::for_each_use(executable->graph(), [&](const model::Node& node, const model::Use& use) {
        if (use.certainty == model::Certainty::kReference)
          report(*executable, executable->last_launch.call, node, use, Level::kError);
      });
    }
  }

 private:
  void report(const model::Executable& executable, const model::Call& launch, const model::Node& node,
              const model::Use& use, Level level) {
    const model::Action& action = *node.action;
    if (action.kernel == nullptr || action.reaches_pageable_memory || !use.allocation->is_pageable()) return;
    if (action.call.has(&model::Stack::in_vendor_library)) return;
    findings_.report(kInfo, {level, action.call, nullptr, {action.kernel}, &executable.info(), {Tie::of(executable)}},
                     [&] { return make_finding(executable, launch, node, use); });
  }

  static Finding make_finding(const model::Executable& executable, const model::Call& launch, const model::Node& node,
                              const model::Use& use) {
    const model::Worker worker = node.worker();
    return {.message = fmt::format("{} in {} is given a host pointer", describe(worker), name_of(executable.info())),
            .label = fmt::format("passes {}, which this GPU cannot reach", describe(*use.allocation)),
            .details = {{(operator_in(worker.scope) != nullptr ? "the operator " : "the kernel ") +
                         describe_access(worker, use)},
                        {"the graph is launched at " + where(launch), launch}},
            .help = "keep the data on the device, or put it in pinned or managed memory",

            .picture = {.graph = executable.snapshot(), .nodes = {node.id}}};
  }
};

}  // namespace

const RuleEntry& host_pointer_in_kernel() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<HostPointerInKernel>, nullptr, events::Capability::kHostMemory};
  return kEntry;
}

}  // namespace graphlint::analyzers
