// What a recording takes in memory and on disk.
#include "tests/recorder/recording.h"

namespace graphlint::test {

RECORDING("the recorder's memory follows neither replays nor the threads, graphs and buffers that have gone") {
  for (const auto& [brief, lengthy] : {std::pair{"short-run", "long-run"}, {"few-requests", "many-requests"}}) {
    const long growth = std::stol(story(lengthy, "--no-check").out) - std::stol(story(brief, "--no-check").out);
    CHECK(growth < 1024);
  }
}

RECORDING("a replay adds at most 32 bytes to the raw log, and 4 to the trace") {
  constexpr std::size_t kReplays = 1'000'000;
  shell("GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + recorder() + " " + built("fake_program") + " long-run");
  const std::size_t raw_bytes = std::stoul(shell("cat raw/*.log | wc -c").out);
  CHECK(raw_bytes > kReplays);
  CHECK(raw_bytes <= 32 * kReplays);
  expect(story("long-run"), 0, "1000000 launches");
  CHECK(std::filesystem::file_size(*this / "graphlint.trace") <= 4 * kReplays);
}

}  // namespace graphlint::test
