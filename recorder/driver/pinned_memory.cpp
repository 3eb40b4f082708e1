#include "recorder/driver/pinned_memory.h"

#include <cuda.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <span>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"

namespace graphlint::recorder {
namespace {

struct PinnedRange {
  std::uint64_t size = 0;
  events::ContextId context{};
  bool is_registered = false;  // so the program can unmap it without telling the driver
};

struct PinnedRanges {
  std::map<events::Address, PinnedRange, std::greater<>> by_address;
};

constinit std::atomic<bool> any_pinned = false;

constexpr std::uint64_t kLargestWhole = 4096, kHeadBytes = 1024, kPieceBytes = 64, kPieces = 32;
using Pieces = std::array<iovec, 1 + kPieces>;

std::span<const iovec> choose_pieces(events::Address address, std::uint64_t size, Pieces& pieces) {
  char* begin = reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
  pieces[0] = {begin, size <= kLargestWhole ? size : kHeadBytes};
  if (size <= kLargestWhole) return {pieces.data(), 1};
  for (std::uint64_t number = 1; number <= kPieces; ++number)
    pieces[number] = {begin + kHeadBytes + (size - kHeadBytes) * number / kPieces - kPieceBytes, kPieceBytes};
  return pieces;
}

// The program's own sanitizer would see a memcpy, and the program may be writing these bytes.
[[gnu::no_sanitize_thread]] char* copy_unnoticed(iovec piece, char* out) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  const auto* in = static_cast<const volatile char*>(piece.iov_base);
  const char* end = out + piece.iov_len;
  for (; out + sizeof(Word) <= end; in += sizeof(Word), out += sizeof(Word))
    *reinterpret_cast<Word*>(out) = *reinterpret_cast<const volatile Word*>(in);
  while (out != end) *out++ = *in++;
  return out;
}

const std::pair<const events::Address, PinnedRange>* pinned_range_at(events::Address address) {
  const auto& ranges = process_state<PinnedRanges>().by_address;
  const auto below = ranges.lower_bound(address);
  return below != ranges.end() && address - below->first < below->second.size ? &*below : nullptr;
}

}  // namespace

// Reading write-combined memory is slow, and reading a device's registers has effects.
void note_pinned(events::MemoryKind kind, events::Address address, std::uint64_t size, unsigned flags) {
  const bool is_registered = kind == events::MemoryKind::kRegistered;
  static_assert(CU_MEMHOSTREGISTER_IOMEMORY == CU_MEMHOSTALLOC_WRITECOMBINED);
  if ((flags & CU_MEMHOSTALLOC_WRITECOMBINED) != 0) return;
  const std::lock_guard lock(recorder_mutex());
  auto& ranges = process_state<PinnedRanges>().by_address;
  // What was registered here earlier may have gone unnoticed.
  ranges.erase(ranges.upper_bound(address + size), ranges.lower_bound(address));
  ranges[address] = {size, this_thread().context, is_registered};
  any_pinned = true;
}

bool has_pinned_memory() { return any_pinned.load(std::memory_order_relaxed); }

void locked::forget_pinned(events::Address address) { process_state<PinnedRanges>().by_address.erase(address); }

void locked::forget_pinned_of(events::ContextId context) {
  std::erase_if(process_state<PinnedRanges>().by_address, [context](const auto& entry) {
    return entry.second.context == context || entry.second.context == events::ContextId::kNone;
  });
}

std::uint64_t locked::pinned_bytes_from(events::Address address) {
  const auto* range = pinned_range_at(address);
  return range != nullptr ? range->first + range->second.size - address : 0;
}

bool locked::sample_pinned(events::Address address, std::uint64_t size, std::string& sample) {
  const auto* range = pinned_range_at(address);
  if (range == nullptr || size > range->first + range->second.size - address) return false;
  Pieces room;
  const std::span<const iovec> pieces = choose_pieces(address, size, room);
  sample.resize(pieces.front().iov_len + (pieces.size() - 1) * kPieceBytes);
  if (range->second.is_registered) {
    const iovec local{sample.data(), sample.size()};
    return process_vm_readv(getpid(), &local, 1, pieces.data(), pieces.size(), 0) == std::ssize(sample);
  }
  char* out = sample.data();
  for (const iovec& piece : pieces) out = copy_unnoticed(piece, out);
  return true;
}

}  // namespace graphlint::recorder
