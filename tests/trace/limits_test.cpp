// Traces that are built to exhaust the reader. Each is checked under a 1 GiB cap.
#include "tests/trace/trace_files.h"

namespace graphlint::test {
namespace {

std::string header_declaring(std::uint64_t size) {
  return shipped().substr(0, sizeof(events::FileHeader)) +
         std::string(reinterpret_cast<const char*>(&size), sizeof size);
}

}  // namespace

TEST_CASE_FIXTURE(Files, "a record, or a process's names, past the limit is refused") {
  write_trace([](Scenario& s, auto& /*writer*/) { s.write(events::NameDefined{std::string(17 << 20, 'x')}); });
  expect(check(), 2, "16 MiB");
  write_trace([](Scenario& s, auto& /*writer*/) {
    const events::NameDefined name{std::string(15 << 20, 'x')};
    for (int count = 0; count < 40; ++count) s.write(name);
  });
  expect(check(), 2, "512 MiB");
}

TEST_CASE_FIXTURE(Files, "graphs that nest too deep, and too many open captures, are refused") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    GraphHandle graph = s.create_graph();
    for (int depth = 0; depth < 100; ++depth) {
      const auto body = s.new_handle<GraphHandle>();
      s.add(std::exchange(graph, body), {.kind = NodeKind::kConditional, .graphs = {body}});
    }
  });
  expect(check(), 2, "limit of 64");
  write_trace([](Scenario& s, auto& /*writer*/) {
    for (int count = 0; count < 5000; ++count) s.begin_capture();
  });
  expect(check(), 2, "4,096 captures");
}

TEST_CASE_FIXTURE(Files, "a compression bomb is refused by its header, its content or its window") {
  expect(check(header_declaring(std::uint64_t{1} << 43)), 2, "4 TiB");
  expect(check(header_declaring(100) + shipped().substr(header_declaring(0).size())), 2, "more than its header says");
  const std::string frame_with_a_window_of_2_gib("\x28\xb5\x2f\xfd\x00\xa8\x00\x00\x00", 9);
  expect(check(header_declaring(100) + frame_with_a_window_of_2_gib), 2, "too much memory");
}

TEST_CASE_FIXTURE(Files, "ranges that all overlap are not all compared, and the report says so") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    const Buffer buffer = s.allocate(1 << 20);
    const GraphHandle graph = s.create_graph();
    for (std::uint64_t offset = 0; offset < 20'000; ++offset) s.add(graph, memset(buffer.part(offset, 1 << 19)));
    s.launch(s.instantiate(graph));
  });
  const Outcome outcome = check();
  expect(outcome, 1, "[missing-edge]");
  expect(outcome, 1, "not all were compared");
}

#ifndef GRAPHLINT_SANITIZED
TEST_CASE_FIXTURE(Files, "too many processes are refused") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    for (int count = 0; count < 100'000; ++count) {
      s.write(events::ProcessEnded{events::ProcessEnded::How::kFinished});
      s.write(events::ProcessStarted{});
    }
  });
  expect(check(), 2, "100,000 processes");
}

TEST_CASE_FIXTURE(Files, "a trace that needs more memory than there is ends in a message that names it") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    const GraphHandle graph = s.create_graph();
    const Operation large{.parameters = std::string(1 << 20, 'x')};
    for (int count = 0; count < 1100; ++count) s.add(graph, large);
  });
  expect(check(), 2, "graphlint.trace cannot be checked in the memory that is available");
}

TEST_CASE_FIXTURE(Files, "so does one whose memory goes on small allocations, wherever it runs out") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    for (int count = 0; count < 400'000; ++count) s.block(s.allocate());
  });
  for (const std::string kibibytes : {"150000", "200000", "250000"})
    expect(shell("ulimit -v " + kibibytes + "; graphlint check"), 2, "in the memory that is available");
}

TEST_CASE_FIXTURE(Files, "findings past the limit are not told apart, and no baseline can pass them") {
  write_trace([](Scenario& s, auto& /*writer*/) {
    for (int line = 1; line < 50'100; ++line)
      s.fail({.role = CallRole::kEditGraph, .result = Result::kInvalidValue}, line);
  });
  expect(shell("graphlint check --fail-on never 2>&1 | tail -6"), 0, "limit of 50,000 findings");
  CHECK(shell("graphlint check --fail-on never >/dev/null").exit_code == 3);
}
#endif

}  // namespace graphlint::test
