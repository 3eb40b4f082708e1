// A preloaded allocator whose operator delete never calls free, like jemalloc's and tcmalloc's.
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

constexpr std::size_t kHeader = 16, kArena = std::size_t{1} << 30;
std::atomic<std::size_t> used = 0;

std::size_t& size_of(void* block) { return static_cast<std::size_t*>(block)[-1]; }

void* allocate(std::size_t size) {
  static auto* const arena =
      static_cast<char*>(mmap(nullptr, kArena, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  void* block = arena + used.fetch_add((size + 2 * kHeader - 1) / kHeader * kHeader) + kHeader;
  size_of(block) = size;
  return block;
}

}  // namespace

extern "C" {
void* malloc(std::size_t size) noexcept { return allocate(size); }
void* calloc(std::size_t count, std::size_t size) noexcept { return allocate(count * size); }
void free(void* /*block*/) noexcept {}
std::size_t malloc_usable_size(void* block) noexcept { return block != nullptr ? size_of(block) : 0; }
void* realloc(void* block, std::size_t size) noexcept {
  return block != nullptr ? std::memcpy(allocate(size), block, std::min(size, size_of(block))) : allocate(size);
}
}

void* operator new(std::size_t size) { return allocate(size); }
void* operator new[](std::size_t size) { return allocate(size); }
void operator delete(void* /*block*/) noexcept {}
void operator delete[](void* /*block*/) noexcept {}
void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}
void operator delete[](void* /*block*/, std::size_t /*size*/) noexcept {}
