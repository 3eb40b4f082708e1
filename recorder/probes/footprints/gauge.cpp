#include "recorder/probes/footprints/gauge.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "recorder/core/log.h"
#include "recorder/driver/contexts.h"
#include "recorder/probes/footprints/graph_buffers.h"
#include "recorder/probes/footprints/patches.h"
#include "recorder/probes/footprints/pending.h"
#include "recorder/probes/footprints/ranges.h"
#include "recorder/probes/loading.h"
#include "recorder/probes/words.h"

namespace graphlint::recorder::footprints {
namespace {

constexpr const char* kDrainCode =
#include "recorder/probes/footprints/drain_ptx.inc"
    ;

struct Areas {
  std::array<Word, kAreaWords> bits{};
};

struct Instruments {
  CUfunction drain = nullptr;
  probes::WordsRef table, slots, used;           // on the device
  probes::WordsRef blank_table, board, drained;  // on the host
  bool are_slots_empty = false;
};

struct Gauge {
  std::shared_ptr<Instruments> instruments{};
  CUresult result = CUDA_SUCCESS;
};

template <class Item>
constexpr std::size_t words_for(std::size_t count = 1) {
  return (count * sizeof(Item) + sizeof(Word) - 1) / sizeof(Word);
}

Gauge load_gauge() {
  using probes::take_device_words, probes::take_shared_words;
  probes::Module module(kDrainCode);
  const Instruments made{module.find("graphlint_drain"),
                         take_device_words(words_for<Table>()),
                         take_device_words(words_for<Slot>(kSlots)),
                         take_device_words(words_for<std::uint32_t>(kMostUsedSlots)),
                         take_shared_words(words_for<Table>()),
                         take_shared_words(words_for<Board>()),
                         take_shared_words(words_for<Slot>(kMostUsedSlots))};
  const bool has_memory = made.table && made.slots && made.used && made.blank_table && made.board && made.drained;
  const CUresult result = has_memory ? module.result() : CUDA_ERROR_OUT_OF_MEMORY;
  if (result == CUDA_SUCCESS) return {std::make_shared<Instruments>(made)};
  report_blind_spot("the footprints probe could not set itself up (" + probes::name_of(result) + ")",
                    Loss::kIncomplete);
  return {.result = result};
}

Instruments* current_instruments() {
  refresh_current_context();
  return probes::once_for_current_context(load_gauge).instruments.get();
}

Board& board_of(const Instruments& instruments) { return *reinterpret_cast<Board*>(instruments.board->host); }

bool arm(Instruments& instruments, CUstream stream, std::uint32_t grid_mask) {
  Table& table = *reinterpret_cast<Table*>(instruments.blank_table->host);
  table = {pointer_to<Slot>(instruments.slots->device),
           pointer_to<std::uint32_t>(instruments.used->device),
           pointer_to<Board>(instruments.board->device),
           {},
           grid_mask,
           {}};
  {
    const std::lock_guard lock(recorder_mutex());
    std::ranges::copy(process_state<Areas>().bits, table.areas);
  }
  Board& board = board_of(instruments);
  board.heartbeat = 0;
  board.counts = {};
  for (SeenAddress& address : board.addresses) {
    if (std::exchange(address.value, 0) == 0) break;
  }
  const probes::Commands& cuda = probes::commands();
  return (std::exchange(instruments.are_slots_empty, false) ||
          cuda.fill(instruments.slots->device, 0, kSlots * sizeof(Slot), stream) == CUDA_SUCCESS) &&
         cuda.upload(instruments.table->device, &table, sizeof table, stream) == CUDA_SUCCESS;
}

// Kernels whose grids cannot be told apart are left out.
FootprintsByGrid list_kernels(const Aim& aim, std::uint32_t grid_mask, events::FootprintsSeen& seen) {
  std::unordered_map<std::uint64_t, std::size_t> sharers;
  for (const auto& [node, kernel] : aim.kernels) ++sharers[kernel.grid_id & grid_mask];
  FootprintsByGrid by_grid;
  seen.kernels.reserve(aim.kernels.size());
  for (const auto& [node, kernel] : aim.kernels) {
    const auto grid = static_cast<std::uint32_t>(kernel.grid_id & grid_mask);
    if (sharers[grid] == 1)
      by_grid[grid] = &seen.kernels.emplace_back(events::KernelFootprint{handle_of(node), kernel.code});
  }
  return by_grid;
}

void read_results(Instruments& instruments, const FootprintsByGrid& by_grid, events::FootprintsSeen& seen) {
  const Board& board = board_of(instruments);
  for (const SeenAddress& address : board.addresses) {
    if (address.value == 0) break;
    if (const auto found = by_grid.find(static_cast<std::uint32_t>(address.grid)); found != by_grid.end())
      found->second->addresses.push_back({address.from, address.value});
  }
  const Counts counts = board.counts;
  add_ranges({reinterpret_cast<Slot*>(instruments.drained->host), std::min(counts.used_slots, kMostUsedSlots)},
             by_grid);
  instruments.are_slots_empty = counts.is_cut == 0 && !seen.has_faulted;
  for (events::KernelFootprint& kernel : seen.kernels) {
    kernel.is_cut |= !instruments.are_slots_empty || counts.addresses > kMostAddresses;
    std::ranges::sort(kernel.addresses);
  }
}

}  // namespace

void note_area(const events::Allocated& allocated) {
  const std::lock_guard lock(recorder_mutex());
  const Word end = std::min<Word>(((allocated.address + allocated.size) >> kAreaShift) + 1, Word{kAreaWords} * 64);
  for (Word area = std::max<Word>(allocated.address >> kAreaShift, 1); area < end; ++area)
    process_state<Areas>().bits.at(area / 64) |= Word{1} << area % 64;
}

void prepare_gauge() { current_instruments(); }

Outcome measure(CUgraphExec exec, CUstream stream, const std::function<bool()>& run) {
  constexpr unsigned kDrainBlocks = 256;
  const std::uint32_t grid_mask = exec != nullptr ? (1U << kGridBits) - 1 : 0;
  Instruments* instruments = current_instruments();
  const bool is_armed = instruments != nullptr && arm(*instruments, stream, grid_mask);
  events::FootprintsSeen seen{handle_of(exec)};
  FootprintsByGrid by_grid;
  bool is_launched = false;
  {
    const Aim aim(is_armed ? instruments->table->device : 0);
    is_launched = run();
    by_grid = list_kernels(aim, grid_mask, seen);
  }
  const bool is_drained = is_armed && probes::launch(instruments->drain, kDrainBlocks, kDrainThreads, stream,
                                                     instruments->table->device, instruments->drained->device);
  note_launched(stream);
  if (!is_launched) return Outcome::kRefused;
  if (!is_armed) return Outcome::kLaunched;

  Word heartbeat = 0;
  const Waited waited = wait_for_pending([&] {
    const Word now = read_afresh(board_of(*instruments).heartbeat);
    return std::exchange(heartbeat, now) != now;
  });
  if (waited == Waited::kGaveUp) return Outcome::kNeverEnded;
  seen.has_faulted = waited == Waited::kFaulted || !is_drained;
  read_results(*instruments, by_grid, seen);
  if (exec != nullptr) note_graph_buffers(seen);
  log(seen);
  return Outcome::kLaunched;
}

}  // namespace graphlint::recorder::footprints
