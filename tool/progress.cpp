#include "tool/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace graphlint::tool {

Progress::Progress(std::string activity, std::FILE* stream, Clock::time_point start)
    : activity_(std::move(activity)),
      stream_(stream),
      next_update_(start + std::chrono::seconds(1)),
      is_on_terminal_(isatty(fileno(stream)) != 0) {}

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\x1b[K", stream_);
}

void Progress::show(double fraction, Clock::time_point now) {
  if (!is_on_terminal_ || now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds(200);
  is_shown_ = true;
  fmt::print(stream_, "\rgraphlint: {} {:3.0f}%", activity_, 100 * std::min(fraction, 1.0));
}

}  // namespace graphlint::tool
