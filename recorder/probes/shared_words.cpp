#include "recorder/probes/shared_words.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::probes {
namespace {

// Pinning is slow, so small requests share a chunk.
constexpr std::size_t kChunkWords = 1 << 13, kFewestWords = 32;

struct Spares {
  std::map<std::pair<events::ContextId, std::size_t>, std::vector<SharedWords>> by_context_and_room;
};

std::size_t room_for(std::size_t count) { return std::bit_ceil(std::max(count, kFewestWords)); }

std::vector<SharedWords>& spares(events::ContextId context, std::size_t count) {
  return process_state<Spares>().by_context_and_room[{context, room_for(count)}];
}

// Shared, so that a fork does not leave the device writing to pages that the process has since copied.
SharedWords map_chunk(std::size_t count) {
  const std::size_t bytes = count * sizeof(std::uint64_t);
  const int file = memfd_create("graphlint", MFD_CLOEXEC);
  void* memory = file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0)
                     : MAP_FAILED;
  if (file >= 0) close(file);
  if (memory == MAP_FAILED) return {};

  const RelaxedCaptureMode relaxed;
  if (commands().register_memory(memory, bytes, CU_MEMHOSTREGISTER_DEVICEMAP) != CUDA_SUCCESS) {
    munmap(memory, bytes);
    return {};
  }
  SharedWords chunk{{static_cast<std::uint64_t*>(memory), count}, 0, this_thread().context};
  return commands().device_pointer(&chunk.device, memory, 0) == CUDA_SUCCESS ? chunk : SharedWords{};
}

std::optional<SharedWords> take_spare(events::ContextId context, std::size_t count) {
  const std::lock_guard lock(recorder_mutex());
  std::vector<SharedWords>& free = spares(context, count);
  if (free.empty()) return std::nullopt;
  SharedWords words = free.back();
  free.pop_back();
  words.host = {words.host.data(), count};
  std::ranges::fill(words.host, 0);
  return words;
}

}  // namespace

SharedWords take_shared_words(std::size_t count) {
  const events::ContextId context = this_thread().context;
  if (const std::optional<SharedWords> spare = take_spare(context, count)) return *spare;
  const std::size_t room = room_for(count);
  const SharedWords chunk = map_chunk(std::max(room, kChunkWords));
  if (chunk.host.empty()) return {};
  const std::lock_guard lock(recorder_mutex());
  for (std::size_t first = room; first < chunk.host.size(); first += room)
    locked::give_back({chunk.host.subspan(first, room), chunk.device_address(first), context});
  return {chunk.host.first(count), chunk.device, context};
}

void locked::give_back(const SharedWords& words) { spares(words.context, words.host.size()).push_back(words); }

}  // namespace graphlint::recorder::probes
