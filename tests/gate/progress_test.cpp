#include "tool/progress.h"

#include <doctest/doctest.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <initializer_list>
#include <ostream>

namespace graphlint::test {
namespace {

using tool::Progress;

struct Step {
  int milliseconds;
  double fraction;
};

enum class Stream : bool { kPipe, kTerminal };

// All that a display writes in its life.
std::string shown_on(Stream kind, std::initializer_list<Step> steps) {
  std::array<int, 2> ends{};
  REQUIRE((kind == Stream::kPipe ? pipe(ends.data()) : openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr)) == 0);
  std::FILE* stream = fdopen(ends[1], "w");
  {
    const Progress::Clock::time_point start;
    Progress progress("sealing", stream, start);
    for (const Step& step : steps) progress.show(step.fraction, start + std::chrono::milliseconds(step.milliseconds));
  }
  std::fclose(stream);
  std::string shown;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) shown += letter;
  close(ends[0]);
  return shown;
}

TEST_CASE("progress shows after a second, five times a second at most, and is wiped at the end") {
  CHECK(shown_on(Stream::kTerminal, {{999, 0.01}, {1000, 0.05}, {1199, 0.3}, {1200, 0.5}, {2000, 1.2}}) ==
        "\rgraphlint: sealing   5%\rgraphlint: sealing  50%\rgraphlint: sealing 100%\r\x1b[K");
}

TEST_CASE("quick work, and any work away from a terminal, shows no progress") {
  CHECK(shown_on(Stream::kTerminal, {{999, 1}}).empty());
  CHECK(shown_on(Stream::kPipe, {{5000, 0.5}}).empty());
}

}  // namespace
}  // namespace graphlint::test
