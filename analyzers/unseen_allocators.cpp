#include "analyzers/unseen_allocators.h"

#include <fmt/core.h>

#include "model/frameworks/framework.h"

namespace graphlint::analyzers {

void UnseenAllocators::on_allocation(const model::Allocation& allocation) {
  if (allocation.kind == model::MemoryKind::kBlock) {
    has_device_blocks_ = has_device_blocks_ || !allocation.is_host();
    return;
  }
  if (allocation.made.stack == nullptr || allocation.is_host() || !examined_.insert(allocation.made.stack).second)
    return;
  for (const model::Frame* frame : allocation.made.stack->frames) {
    for (const model::Framework* framework : model::all_frameworks()) {
      if (framework->allocator_of == nullptr) continue;
      const auto [name, has_adapter] = framework->allocator_of(*frame);
      if (has_adapter) with_adapters_.insert(name);
      if (has_adapter || name.empty()) continue;
      findings_.note_blind_spot(
          fmt::format("{} has no adapter, so buffers that are freed and reused inside it were not seen", name));
    }
  }
}

void UnseenAllocators::on_process_end() {
  if (has_device_blocks_) return;
  for (const std::string_view name : with_adapters_) {
    findings_.note_blind_spot(
        fmt::format("{} reported no blocks, as when it is linked statically, so its tensors' lifetimes were not seen",
                    name),
        true);
  }
}

}  // namespace graphlint::analyzers
