#include "recorder/probes/words.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::probes {
namespace {

// Pinning is slow, so requests share chunks, which grow.
constexpr std::size_t kFewestWords = 32, kFirstChunkWords = 1 << 17, kLargestChunkWords = 1 << 21;

using MakeChunk = Words (*)(std::size_t count);

struct Pool {
  std::map<std::size_t, std::vector<Words>> spares;  // by their room
  Words unused;
  std::size_t next_chunk = kFirstChunkWords;

  // Empty if it takes another chunk.
  Words take(std::size_t room) {
    if (std::vector<Words>& free = spares[room]; !free.empty()) {
      const Words words = free.back();
      free.pop_back();
      return words;
    }
    if (unused.count < room) return {};
    const Words words{unused.host, unused.device, room};
    unused = {unused.host != nullptr ? unused.host + room : nullptr, unused.device_address(room), unused.count - room};
    return words;
  }
};

struct Pools {
  std::map<std::pair<events::ContextId, bool>, Pool> by_context_and_place;
};

// Not the recorder's, under which words are given back.
constinit std::mutex pool_mutex;

// Shared, so that a fork does not leave the device writing to pages that the process has since copied.
Words map_chunk(std::size_t count) {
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
  Words chunk{static_cast<std::uint64_t*>(memory), 0, count};
  return commands().device_pointer(&chunk.device, memory, 0) == CUDA_SUCCESS ? chunk : Words{};
}

Words allocate_chunk(std::size_t count) {
  const RelaxedCaptureMode relaxed;
  Words chunk{.count = count};
  return commands().allocate(&chunk.device, count * sizeof(std::uint64_t)) == CUDA_SUCCESS ? chunk : Words{};
}

WordsRef take(std::size_t count, MakeChunk make_chunk) {
  const std::size_t room = std::bit_ceil(std::max(count, kFewestWords));
  std::unique_lock lock(pool_mutex);
  Pool& pool = process_state<Pools>().by_context_and_place[{this_thread().context, make_chunk == map_chunk}];
  Words words = pool.take(room);
  if (words.count == 0) {
    const std::size_t chunk_words = std::max(room, pool.next_chunk);
    pool.next_chunk = std::min(2 * pool.next_chunk, kLargestChunkWords);
    lock.unlock();
    const Words chunk = make_chunk(chunk_words);
    if (chunk.count == 0) return nullptr;
    lock.lock();
    pool.unused = chunk;
    words = pool.take(room);
  }
  lock.unlock();
  return {new Words{words.host, words.device, count}, [&pool, words](const Words* taken) {
            if (taken->host != nullptr) std::fill_n(taken->host, taken->count, 0);
            const std::lock_guard returning(pool_mutex);
            pool.spares[words.count].push_back(words);
            delete taken;
          }};
}

}  // namespace

WordsRef take_shared_words(std::size_t count) { return take(count, map_chunk); }

WordsRef take_device_words(std::size_t count) { return take(count, allocate_chunk); }

}  // namespace graphlint::recorder::probes
