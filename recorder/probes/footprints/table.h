// How patched kernels note what they touch. It is compiled for the GPU through patch.cu, and for the host in tests.
// After a change, run scripts/make-ptx.
#pragma once

#include <cstdint>

#include "recorder/probes/anywhere.h"

namespace graphlint::recorder::footprints {

using Word = unsigned long long;  // NOLINT(google-runtime-int): CUDA's atomics take no other

constexpr unsigned kSlotBits = 22, kAddressBits = 48, kGridBits = 17, kAreaShift = 32, kDrainThreads = 256;
constexpr std::uint32_t kSlots = 1U << kSlotBits, kMostUsedSlots = kSlots / 2, kMostAddresses = 1U << 15U;
constexpr unsigned kLogBlockBytes = 4, kLowestAddress = 1024;
constexpr std::uint32_t kAreaWords = 1U << (kAddressBits - kAreaShift - 6);

// Equal to events::MeasuredRange::Use.
enum class Use : std::uint8_t { kRead, kWrite, kAtomic };

// A bit for each of 64 neighbouring items. Accesses are aligned to their size, so items of that size lose nothing.
struct Slot {
  Word key, items;
};

// Keys sort by their parts in this order.
struct Key {
  std::uint32_t grid;
  Use use;
  unsigned log_item_bytes;
  Word address;  // once unpacked, of the slot's first item
};

GRAPHLINT_ANYWHERE Word pack(const Key& key) {
  return Word{key.grid} << 47U | static_cast<Word>(key.use) << 45U | Word{key.log_item_bytes} << 42U |
         key.address >> (key.log_item_bytes + 6);
}

GRAPHLINT_ANYWHERE Key unpack_key(Word key) {
  const auto log_item_bytes = static_cast<unsigned>(key >> 42U & 7U);
  return {static_cast<std::uint32_t>(key >> 47U), static_cast<Use>(key >> 45U & 3U), log_item_bytes,
          (key & ((Word{1} << 42U) - 1)) << (log_item_bytes + 6)};
}

struct SeenAddress {
  Word grid, from, value;
};

struct Counts {
  std::uint32_t used_slots, addresses, is_cut;
};

// In host memory, so that the addresses outlive a fault.
struct Board {
  Word heartbeat;
  Counts counts;  // once the slots have been drained
  SeenAddress addresses[kMostAddresses];
};

// In device memory. It is what every patch is given.
struct Table {
  Slot* slots;
  std::uint32_t* used;  // the slots that have a key
  Board* board;
  Counts counts;
  std::uint32_t grid_mask;  // 0 if there is only one kernel
  Word areas[kAreaWords];   // a bit for each 4 GiB that the program has had memory in
};

#ifdef __CUDACC__
GRAPHLINT_ANYWHERE Word exchange_if_zero(Word& word, Word value) { return atomicCAS(&word, 0, value); }
GRAPHLINT_ANYWHERE Word fetch_or(Word& word, Word bits) { return atomicOr(&word, bits); }
GRAPHLINT_ANYWHERE std::uint32_t count_up(std::uint32_t& count) { return atomicAdd(&count, 1); }
GRAPHLINT_ANYWHERE void send_to_host() { __threadfence_system(); }
#else
inline Word exchange_if_zero(Word& word, Word value) { return __sync_val_compare_and_swap(&word, 0, value); }
inline Word fetch_or(Word& word, Word bits) { return __sync_fetch_and_or(&word, bits); }
inline std::uint32_t count_up(std::uint32_t& count) { return __sync_fetch_and_add(&count, 1); }
inline void send_to_host() {}
#endif

template <class Value>
GRAPHLINT_ANYWHERE Value read_afresh(const Value& value) {
  return *static_cast<const volatile Value*>(&value);
}

// Null if the table is full.
GRAPHLINT_ANYWHERE Slot* slot_for(Table& table, Word key) {
  constexpr unsigned kMostTries = 256, kSlotsForABeat = 64;
  auto index = static_cast<std::uint32_t>((key ^ key >> 29U) * 0x9e3779b97f4a7c15ULL >> (64 - kSlotBits));
  GRAPHLINT_KEEP_LOOP
  for (unsigned tries = 0; tries < kMostTries; ++tries, index = (index + 1) % kSlots) {
    Slot& slot = table.slots[index];
    Word found = read_afresh(slot.key);
    if (found == 0 && read_afresh(table.counts.used_slots) >= kMostUsedSlots) break;
    if (found == 0 && (found = exchange_if_zero(slot.key, key)) == 0) {
      const std::uint32_t place = count_up(table.counts.used_slots);
      if (place >= kMostUsedSlots) break;
      table.used[place] = index;
      if (place % kSlotsForABeat == 0) *static_cast<volatile Word*>(&table.board->heartbeat) = place + 1;
      return &slot;
    }
    if (found == key) return &slot;
  }
  table.counts.is_cut = 1;
  return nullptr;
}

// The kernel is about to read these words itself, so reading them here faults no more than it would.
GRAPHLINT_ANYWHERE void note_addresses(Table& table, std::uint32_t grid, Word from, Word end) {
  GRAPHLINT_KEEP_LOOP
  for (; from < end; from += sizeof(Word)) {
    const Word value = read_afresh(*reinterpret_cast<const Word*>(from));  // NOLINT(performance-no-int-to-ptr)
    const Word area = value >> kAreaShift;
    if (area / 64 >= kAreaWords || (table.areas[area / 64] >> area % 64 & 1U) == 0) continue;
    if (const std::uint32_t place = count_up(table.counts.addresses); place < kMostAddresses) {
      table.board->addresses[place] = {grid, from, value};
      send_to_host();
    }
  }
}

// True if any was new. They must lie in one slot.
GRAPHLINT_ANYWHERE bool note_items(Table& table, const Key& first, std::uint32_t count) {
  if (first.address < kLowestAddress || first.address >> kAddressBits != 0 || count == 0) return false;
  const Word items = ~Word{0} >> (64 - count) << (first.address >> first.log_item_bytes) % 64;
  Slot* slot = slot_for(table, pack(first));
  return slot != nullptr && (read_afresh(slot->items) & items) != items &&
         (fetch_or(slot->items, items) & items) != items;
}

// Of 1, 2, 4, 8, 16 or 32 bytes. One that is not aligned is about to fault.
GRAPHLINT_ANYWHERE void note_access(Table& table, std::uint32_t grid, Use use, Word address, std::uint32_t bytes) {
  if ((address & (bytes - 1)) != 0) return;
  const unsigned log_item_bytes = bytes >= 16 ? kLogBlockBytes : bytes / 2 - bytes / 8;
  if (note_items(table, {grid, use, log_item_bytes, address}, bytes >> log_item_bytes) && use == Use::kRead &&
      bytes >= sizeof(Word))
    note_addresses(table, grid, address, address + bytes);
}

GRAPHLINT_ANYWHERE void note_bulk_copy(Table& table, std::uint32_t grid, Use use, Word address, std::uint32_t blocks) {
  GRAPHLINT_KEEP_LOOP
  while (blocks != 0) {
    const auto room = static_cast<std::uint32_t>(64 - (address >> kLogBlockBytes) % 64);
    const std::uint32_t count = blocks < room ? blocks : room;
    note_items(table, {grid, use, kLogBlockBytes, address}, count);
    address += count << kLogBlockBytes;
    blocks -= count;
  }
}

// One of `threads` shares of moving the used slots to the host, which leaves the table empty.
GRAPHLINT_ANYWHERE void drain(const Table& table, Slot* drained, std::uint32_t thread, std::uint32_t threads) {
  if (thread == 0) table.board->counts = table.counts;
  const std::uint32_t count = table.counts.used_slots < kMostUsedSlots ? table.counts.used_slots : kMostUsedSlots;
  GRAPHLINT_KEEP_LOOP
  for (std::uint32_t place = thread; place < count; place += threads) {
    Slot& slot = table.slots[table.used[place]];
    drained[place] = slot;
    slot = {};
  }
}

}  // namespace graphlint::recorder::footprints
