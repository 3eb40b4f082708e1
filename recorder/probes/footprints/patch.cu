// What the Sanitizer API calls ahead of each access to global memory. scripts/make-ptx makes patch_image.inc of it.
#include "recorder/probes/footprints/table.h"

namespace graphlint::recorder::footprints {

constexpr int kGoOn = 0;

// The kernels of a chain all get the last one's data, so only their grids tell them apart.
template <auto kNote>
GRAPHLINT_ANYWHERE int note(Table* table, Use use, Word address, std::uint32_t amount) {
  if (table == nullptr) return kGoOn;
  Word grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  kNote(*table, static_cast<std::uint32_t>(grid) & table->grid_mask, use, address, amount);
  return kGoOn;
}

extern "C" {

__device__ __noinline__ int graphlint_access(Table* table, Word /*pc*/, Word address, std::uint32_t bytes,
                                             std::uint32_t flags, const void* /*value*/) {
  constexpr std::uint32_t kReads = 1, kWrites = 2, kPrefetches = 8;
  if ((flags & kPrefetches) != 0) return kGoOn;
  return note<note_access>(table,
                           (flags & kWrites) == 0  ? Use::kRead
                           : (flags & kReads) == 0 ? Use::kWrite
                                                   : Use::kAtomic,
                           address, bytes);
}

__device__ __noinline__ int graphlint_async_copy(Table* table, Word /*pc*/, Word from, std::uint32_t /*to*/,
                                                 std::uint32_t bytes) {
  return note<note_access>(table, Use::kRead, from, bytes);
}

__device__ __noinline__ int graphlint_bulk_load(Table* table, Word /*pc*/, Word from, std::uint32_t /*to*/,
                                                std::uint32_t /*barrier*/, std::uint32_t blocks_and_mask,
                                                std::uint32_t /*is_multicast*/) {
  return note<note_bulk_copy>(table, Use::kRead, from, blocks_and_mask & 0xffffU);
}

__device__ __noinline__ int graphlint_bulk_store(Table* table, Word /*pc*/, Word to, std::uint32_t /*from*/,
                                                 std::uint32_t blocks) {
  return note<note_bulk_copy>(table, Use::kWrite, to, blocks);
}

__device__ __noinline__ int graphlint_bulk_reduce(Table* table, Word /*pc*/, Word to, std::uint32_t /*from*/,
                                                  std::uint32_t blocks) {
  return note<note_bulk_copy>(table, Use::kAtomic, to, blocks);
}
}

}  // namespace graphlint::recorder::footprints
