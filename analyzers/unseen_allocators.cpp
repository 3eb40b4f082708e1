#include "analyzers/unseen_allocators.h"

#include <fmt/core.h>

#include "model/process.h"
#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

std::string_view arena_of(const model::Frame& frame) {
  if (model::starts_with_any(frame.module, {"xla_cuda", "libjax", "libtensorflow", "pjrt"})) return "XLA's arena";
  if (model::contains(frame.module, "onnxruntime")) return "ONNX Runtime's arena";
  if (frame.module.starts_with("librmm") || frame.function.starts_with("rmm::")) return "RMM's pool";
  if (model::contains(frame.function, "CUDAPluggableAllocator::malloc")) return "PyTorch's pluggable allocator";
  return "";
}

}  // namespace

void UnseenAllocators::on_allocation(const model::Allocation& allocation) {
  if (allocation.kind == model::MemoryKind::kBlock) {
    has_device_blocks_ = has_device_blocks_ || !allocation.is_host();
    return;
  }
  if (allocation.made.stack == nullptr || allocation.is_host() || !examined_.insert(allocation.made.stack).second)
    return;
  for (const model::Frame* frame : allocation.made.stack->frames) {
    has_pytorch_segments_ |= model::contains(frame->function, "NativeCachingAllocator::");
    if (const std::string_view arena = arena_of(*frame); !arena.empty()) {
      process_.note_blind_spot(
          fmt::format("{} has no adapter, so buffers that are freed and reused inside it were not seen", arena));
    }
  }
}

void UnseenAllocators::on_process_end() {
  if (has_pytorch_segments_ && !has_device_blocks_) {
    process_.note_blind_spot(
        "PyTorch's allocator reported no blocks, as when it is linked statically, so its tensors' lifetimes were not "
        "seen",
        true);
  }
}

}  // namespace graphlint::analyzers
