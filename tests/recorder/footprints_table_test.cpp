// The footprints probe's table, which is the same source as on the GPU, and its reading of machine code.
#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>
#include <vector>

#include "recorder/probes/footprints/machine_code.h"
#include "recorder/probes/footprints/ranges.h"
#include "tests/support/files.h"

namespace graphlint::recorder::footprints {
namespace {

using Range = events::MeasuredRange;
constexpr Word kBase = 0x7e0000000000;

struct HostTable {
  std::vector<Slot> slots = std::vector<Slot>(kSlots);
  std::vector<std::uint32_t> used = std::vector<std::uint32_t>(kMostUsedSlots);
  std::unique_ptr<Board> board = std::make_unique<Board>();
  Table table{slots.data(), used.data(), board.get(), {}, UINT32_MAX, {}};

  std::vector<events::KernelFootprint> read(std::uint32_t kernels = 1) {
    std::vector<Slot> drained(std::min(table.counts.used_slots, kMostUsedSlots));
    for (std::uint32_t thread = 0; thread < 3; ++thread) drain(table, drained.data(), thread, 3);
    table.counts = {};
    std::vector<events::KernelFootprint> footprints(kernels);
    FootprintsByGrid by_grid;
    for (std::uint32_t grid = 0; grid < kernels; ++grid) by_grid[grid] = &footprints[grid];
    add_ranges(drained, by_grid);
    return footprints;
  }
};

using Bytes = std::set<std::pair<Range::Use, Word>>;

Bytes bytes_of(const events::KernelFootprint& footprint) {
  Bytes bytes;
  for (const Range& range : footprint.ranges) {
    for (Word byte = 0; byte < range.count * range.width; ++byte)
      bytes.emplace(range.use, range.address + byte / range.width * range.pitch + byte % range.width);
  }
  return bytes;
}

}  // namespace

TEST_CASE_FIXTURE(HostTable, "the ranges are exactly the bytes of random accesses, and draining empties the table") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 20; ++round) {
    std::vector<Bytes> truths(3);
    for (int access = 0; access < 300; ++access) {
      const auto grid = static_cast<std::uint32_t>(random() % truths.size());
      const Use use = random() % 2 == 0 ? Use::kWrite : Use::kAtomic;
      const bool is_bulk = random() % 50 == 0;
      const auto bytes = static_cast<std::uint32_t>(is_bulk ? 16 * (1 + random() % 200) : 1U << random() % 6);
      const Word address = kBase + random() % 300 * (is_bulk ? 16 : bytes);
      is_bulk ? note_bulk_copy(table, grid, use, address, bytes / 16) : note_access(table, grid, use, address, bytes);
      for (Word byte = 0; byte < bytes; ++byte) truths[grid].emplace(static_cast<Range::Use>(use), address + byte);
    }
    const std::vector<events::KernelFootprint> footprints = read(3);
    for (std::size_t grid = 0; grid < truths.size(); ++grid) REQUIRE(bytes_of(footprints[grid]) == truths[grid]);
  }
}

TEST_CASE_FIXTURE(HostTable, "a whole array is one range, and so is a column") {
  for (Word item = 0; item < 100'000; ++item) {
    note_access(table, 0, Use::kRead, kBase + 4 * item, 4);
    note_access(table, 0, Use::kWrite, kBase + 6 + 1000 * item, 2);
  }
  CHECK(read()[0].ranges ==
        std::vector<Range>{{Range::Use::kRead, kBase, 400'000}, {Range::Use::kWrite, kBase + 6, 2, 100'000, 1000}});
}

TEST_CASE_FIXTURE(HostTable, "what does not fit is said to be cut") {
  SUBCASE("slots") {
    for (Word slot = 0; slot <= kMostUsedSlots; ++slot) note_access(table, 0, Use::kWrite, kBase + 64 * slot, 1);
    CHECK(table.counts.is_cut == 1);
  }
  SUBCASE("a grid that is no node's") {
    note_access(table, 7, Use::kWrite, kBase, 4);
    CHECK(read()[0].is_cut);
  }
  SUBCASE("ranges") {
    for (Word item = 0; item < 10'000; ++item) note_access(table, 0, Use::kWrite, kBase + 2 * item * item, 1);
    CHECK(read()[0].is_cut);
  }
}

TEST_CASE_FIXTURE(HostTable, "a word that is read is noted once if it lies near the program's memory") {
  alignas(16) const std::array<Word, 4> words{kBase + 8, 12345, kBase + (Word{1} << 40U), kBase + 16};
  table.areas[(kBase >> kAreaShift) / 64] = Word{1} << (kBase >> kAreaShift) % 64;
  const auto at = reinterpret_cast<Word>(words.data());
  for (int again = 0; again < 2; ++again) {
    note_access(table, 5, Use::kRead, at, 16);
    note_access(table, 5, Use::kRead, at + 16, 8);
    note_access(table, 5, Use::kWrite, at + 24, 8);
  }
  REQUIRE(table.counts.addresses == 1);
  CHECK(std::tuple(board->addresses[0].grid, board->addresses[0].from, board->addresses[0].value) ==
        std::tuple(5, at, kBase + 8));
}

TEST_CASE("machine code shows which kernels can poll, and which have accesses that are not seen") {
  for (const char* architecture : {"75", "90", "120"}) {
    CAPTURE(architecture);
    const ModuleCode code(
        trace::read_file(test::source_path(std::string("tests/recorder/cubins/sm_") + architecture + ".cubin")));
    CHECK(code.traits_of("plain") == events::CodeTraits{});
    CHECK(code.traits_of("adds") == events::CodeTraits{});
    for (const char* kernel : {"polls", "acquires"})
      CHECK(code.traits_of(kernel) == events::CodeTraits{.has_polling_loads = true});
    CHECK(code.traits_of("locks") == events::CodeTraits{.has_fetching_atomics = true});
    CHECK(code.traits_of("samples") == events::CodeTraits{.has_unseen_accesses = true});
    CHECK(code.traits_of("copies_tensor").has_unseen_accesses == (architecture != std::string("75")));
  }
}

TEST_CASE("machine code that cannot be read may have anything") {
  const std::string cubin = trace::read_file(test::source_path("tests/recorder/cubins/sm_90.cubin"));
  for (const std::string& bytes : {std::string(), std::string(100, 'x'), cubin.substr(0, 200)})
    CHECK(ModuleCode(bytes).traits_of("plain") == events::CodeTraits{true, true, true});
}

}  // namespace graphlint::recorder::footprints
