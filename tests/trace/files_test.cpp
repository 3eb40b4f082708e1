// Trace files: whole, cut off, damaged, and from other versions.
#include "tests/trace/trace_files.h"
#include "trace/names.h"
#include "trace/reader.h"

namespace graphlint::test {
namespace {

struct Records final : trace::RecordSink {
  void record(std::uint8_t kind, events::Bytes payload) override {
    all.emplace_back(kind, std::string(payload.begin(), payload.end()));
  }
  std::vector<std::pair<std::uint8_t, std::string>> all;
};

Records records_of(const Path& path) {
  Records records;
  trace::read_trace(path, {}, records);
  return records;
}

}  // namespace

TEST_CASE("a record may lack trailing fields, or have more") {
  events::Encoder encoder;
  const events::Bytes whole =
      encoder.encode(events::Allocated{{}, MemoryKind::kBlock, 4096, 512, events::PoolId{3}, true});
  std::vector<std::uint8_t> payload(whole.begin() + 2, whole.end());
  events::Allocated read{.pool = events::PoolId{9}};
  constexpr std::size_t kUpToPool = 7;  // the call, the kind, and two bytes each for the address and the size
  REQUIRE(events::Decoder::decode(events::Bytes(payload).first(kUpToPool), read));
  CHECK((read.size == 512 && read.pool == events::PoolId::kDefault));
  payload.push_back(42);
  REQUIRE(events::Decoder::decode(payload, read));
  CHECK(read.pool == events::PoolId{3});
}

TEST_CASE("numbers of every length are read back wherever they lie, and refused when they are cut") {
  events::Encoder encoder;
  for (unsigned first = 0; first <= 64; ++first) {
    for (unsigned second = 0; second <= 64; ++second) {
      const auto of_bits = [](unsigned bits) { return bits == 0 ? 0 : 0xd3a59c6e17b2f849 >> (64 - bits); };
      const events::Synchronized written{StreamHandle{of_bits(first)}, EventHandle{of_bits(second)}};
      const events::Bytes record = encoder.encode(written);
      const std::vector<std::uint8_t> payload(record.begin() + 2, record.end() - 3);  // without its context and call
      events::Synchronized read;
      REQUIRE(events::Decoder::decode(payload, read));
      REQUIRE((read.stream == written.stream && read.event == written.event));
      if (second > 7) REQUIRE_FALSE(events::Decoder::decode(events::Bytes(payload).first(payload.size() - 1), read));
    }
  }
}

TEST_CASE_FIXTURE(Files, "a trace cut at any byte reads up to a whole event") {
  const std::string whole = shipped();
  const Records all = records_of(write("whole.trace", whole));
  std::size_t previous = 0;
  for (std::size_t size = sizeof(events::FileHeader); size < whole.size(); ++size) {
    const Records part = records_of(write("cut.trace", whole.substr(0, size)));
    REQUIRE(part.all.size() >= std::exchange(previous, part.all.size()));
    REQUIRE(std::equal(part.all.begin(), part.all.end(), all.all.begin()));
  }
  CHECK(previous > all.all.size() / 2);
  expect(check(whole.substr(0, whole.size() / 2)), 3, "cut off");
  expect(check(whole.substr(0, 5)), 2, "cut off inside its header");
}

TEST_CASE_FIXTURE(Files, "a raw log cut at any byte loses only its last record") {
  {
    events::RawLogWriter writer;
    events::Encoder encoder;
    REQUIRE(writer.create(*this / "whole.log", UINT64_MAX));
    writer.append(encoder.encode(events::ProcessStarted{}));
    for (int count = 0; count < 10; ++count) writer.append(encoder.encode(events::NameDefined{"name"}));
  }
  const std::string whole = read("whole.log");
  constexpr std::size_t kFirst = sizeof(events::FileHeader) + 8, kEach = 7, kAround = 4;
  for (std::size_t size = kFirst; size <= kFirst + 10 * kEach; ++size) {
    CHECK(records_of(write("cut.log", whole.substr(0, size))).all.size() == kAround + (size - kFirst) / kEach);
  }
}

TEST_CASE_FIXTURE(Files, "what is no trace, is damaged or is from a newer version is refused with its cause") {
  expect(shell("graphlint check missing.trace"), 2, "missing.trace");
  expect(check("some notes\nof mine, at length\n"), 2, "graphlint.trace");
  std::string newer = shipped(), damaged = shipped();
  ++newer[sizeof(events::Magic)];
  expect(check(newer), 2, "newer graphlint");
  ++damaged.back();
  expect(check(damaged), 2, "does not decompress");
}

TEST_CASE_FIXTURE(Files, "traces that earlier releases wrote are read whole") {
  const auto released = [this](const std::string& name) {
    return check(trace::read_file(source_path("tests/compatibility/format1/traces") / name));
  };
  expect(released("samples.stale_address.bug.trace"), 1, "1 error; checked 1 graph with 5 nodes and 300 launches");
  expect(released("gpu.torchrun.trace"), 1, "1 error; checked 2 graphs with 2 nodes and 2 launches in 3 processes");
}

TEST_CASE_FIXTURE(Files, "an unknown record is skipped or refused, as its kind says") {
  const auto with_kind = [this](std::uint8_t kind) {
    return check_written([kind](Scenario& scenario, trace::TraceWriter& writer) {
      writer.record(kind, {});
      scenario.launch(scenario.graph_of(memset(scenario.allocate())));
    });
  };
  expect(with_kind(200), 0, "1 launch");
  expect(with_kind(100), 2, "unknown kind 100");
}

TEST_CASE("a rule whose facts the recorder could not see is a blind spot") {
  analyzers::Checker checker({});
  checker.write(events::ProcessStarted{1, "old", "", {events::Capability::kDriver}});
  CHECK(checker.finish().processes.at(0).blind_spots.contains(
      "stale-host-address lacks facts that this trace's recorder could not see"));
}

TEST_CASE("names are shortened, and one that would demangle to gigabytes is left alone") {
  CHECK(trace::qualified_name("void (anonymous namespace)::scale<std::pair<int, int> >(float*) [clone .cold]") ==
        "scale");
  CHECK(trace::qualified_name("main::{lambda(int)#1}::operator()(int) const") == "main::{lambda#1}::operator()");
  CHECK(trace::qualified_name("bool ns::operator<(A const&, A const&)") == "ns::operator<");
  std::string bomb = "_Z1f1AIiE";
  for (const char digit : std::string("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
    bomb += std::string("S_IS") + digit + "_S" + digit + "_E";
  CHECK(trace::demangle(bomb) == bomb);
}

TEST_CASE("a writer reads back its own file, though another of the same process id replaces it") {
  const Scratch scratch;
  trace::OutputFile first(scratch / "out"), second(scratch / "out");
  first.write("1");
  second.write("2");
  trace::InputFile own = first.open_for_reading();
  first.commit();
  second.commit();
  std::array<std::uint8_t, 1> byte{};
  CHECK(own.read(byte).front() == '1');
  CHECK(scratch.read("out") == "2");
}

}  // namespace graphlint::test
