// Long raw logs: their parts, packing them while they are written, and what a kill or a lost file leaves.
#include <atomic>
#include <filesystem>
#include <random>
#include <thread>

#include "tests/trace/trace_files.h"
#include "trace/log_reader.h"

namespace graphlint::test {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kRecordBytes = 50'000, kEachPart = events::kPartBytes / kRecordBytes + 30;

// Each record has its number, so that a reader can tell a gap or a repeat.
struct Numbers final : trace::RecordSink {
  void record(std::uint8_t kind, events::Bytes payload) override {
    if (kind != events::Named::kKind) return;
    trace::decode(payload, named);
    is_in_order &= named.buffer == ++count;
  }

  events::Named named;
  std::uint64_t count = 0;
  bool is_in_order = true;
};

struct LongLog : Scratch {
  void begin(std::uint64_t size_cap = UINT64_MAX) {
    write("loaded", "");
    REQUIRE(writer.create(log, size_cap));
    writer.append(encoder.encode(events::ProcessStarted{}));
  }

  bool append(std::uint64_t records) {
    for (; records > 0; --records, ++written) {
      if (!writer.append(encoder.encode(events::Named{written + 1, 0, text}))) return false;
    }
    return true;
  }

  void pack_all() {
    while (packer.pack_some()) {
    }
  }

  void expect_all_records() const {
    Numbers numbers;
    trace::LogReader(log).read_new_records(numbers);
    CHECK(numbers.is_in_order);
    CHECK(numbers.count == written);
  }

  [[nodiscard]] std::string listing() const { return shell("ls | tr '\\n' ' '").out; }

  Path log = *this / "a.log";
  events::RawLogWriter writer;
  events::Encoder encoder;
  trace::LogPacker packer{path()};
  std::string text = std::string(kRecordBytes, 'x');
  std::uint64_t written = 0;
};

#define LONG_LOG(title) TEST_CASE_FIXTURE(LongLog, title)

}  // namespace

LONG_LOG("a long log reads the same before and after its full parts are packed") {
  begin();
  append(3 * kEachPart);
  CHECK(listing() == "a.log a.log.1 a.log.2 a.log.3 loaded ");
  expect_all_records();
  pack_all();
  CHECK(listing() == "a.log a.log.3 a.log.packed loaded ");
  CHECK(fs::file_size(trace::packed_path_of(log)) < events::kPartBytes / 100);
  CHECK(fs::status(trace::packed_path_of(log)).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  expect_all_records();
}

LONG_LOG("a kill in the middle of packing loses nothing, and repeats nothing") {
  begin();
  append(3 * kEachPart);
  packer.pack_some();
  const std::uint64_t first = fs::file_size(trace::packed_path_of(log));
  const std::string second_part = read("a.log.2");
  packer.pack_some();
  write("a.log.2", second_part);
  const std::string packed = read("a.log.packed");
  for (const std::uint64_t size : {packed.size(), packed.size() - 1, first + 8, first + 3}) {
    write("a.log.packed", packed.substr(0, size));
    expect_all_records();
  }
}

LONG_LOG("a reader follows a log that is being written and packed") {
  begin();
  std::atomic<bool> is_written = false;
  std::jthread writing([&] { append(6 * kEachPart), is_written = true; });
  std::jthread packing([&] {
    while (!is_written) packer.pack_some();
  });
  Numbers numbers;
  trace::LogReader reader(log);
  while (!is_written) reader.read_new_records(numbers);
  packing.join();
  reader.read_new_records(numbers);
  CHECK(numbers.is_in_order);
  CHECK(numbers.count == written);
}

LONG_LOG("a reader goes on in the middle of a part that was packed meanwhile") {
  begin();
  Numbers numbers;
  trace::LogReader reader(log);
  for (int round = 0; round < 3; ++round) {
    append(kEachPart * 3 / 2);
    pack_all();
    reader.read_new_records(numbers);
  }
  CHECK(numbers.is_in_order);
  CHECK(numbers.count == written);
}

LONG_LOG("the cap is on the disk space, so packing postpones it") {
  begin(4 * events::kPartBytes);
  bool packs = true, stops = false;
  SUBCASE("it repeats, and is packed") {}
  SUBCASE("nothing packs it") { packs = false, stops = true; }
  SUBCASE("it does not compress") {
    std::mt19937 random(1);
    text.resize(4 << 20);  // beyond zstd's window
    for (char& letter : text) letter = static_cast<char>(random());
    stops = true;
  }
  bool goes_on = true;
  while (goes_on && written * text.size() < 7 * events::kPartBytes) {
    goes_on = append(1);
    if (packs) pack_all();
  }
  CHECK(goes_on != stops);
  CHECK(std::stoull(shell("du -sb | cut -f 1").out) < 4 * events::kPartBytes + (8 << 20));
  expect_all_records();
}

LONG_LOG("a log that has lost a part does not pass") {
  begin();
  append(2 * kEachPart);
  writer.mark_finished();
  pack_all();
  const auto check = [this](const std::string& damage) { return shell(damage + "; graphlint check --allow-empty ."); };
  expect(check("true"), 0, "made no graphs");
  SUBCASE("the packed ones") { expect(check("rm a.log.packed"), 3, "from its part 1 on, which is missing"); }
  SUBCASE("the last") { expect(check("rm a.log.2"), 3, "from its part 2 on"); }
  SUBCASE("the end of the first") { expect(check("truncate -s 1M a.log"), 3, "from its part 0 on"); }
  SUBCASE("the end of the packed ones") { expect(check("truncate -s -1 a.log.packed"), 3, "from its part 1 on"); }
  SUBCASE("they are damaged") {
    expect(check("printf damage | dd of=a.log.packed bs=1 seek=200 conv=notrunc"), 2, "does not decompress");
    expect(check("printf damaged | dd of=a.log.packed conv=notrunc"), 2, "too large");
  }
}

}  // namespace graphlint::test
