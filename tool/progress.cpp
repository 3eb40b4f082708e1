#include "tool/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace graphlint::tool {

using std::chrono::steady_clock;

Progress::Progress(std::string activity)
    : activity_(std::move(activity)),
      next_update_(steady_clock::now() + std::chrono::seconds(1)),
      is_on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(double fraction) {
  if (!is_on_terminal_ || steady_clock::now() < next_update_) return;
  next_update_ = steady_clock::now() + std::chrono::milliseconds(200);
  is_shown_ = true;
  fmt::print(stderr, "\rgraphlint: {} {:3.0f}%", activity_, 100 * std::min(fraction, 1.0));
}

}  // namespace graphlint::tool
