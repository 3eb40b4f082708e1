// A one-line progress display for long sealing or checking. It shows only on a terminal, and only after a second.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>

namespace graphlint::tool {

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Progress(std::string activity, std::FILE* stream = stderr, Clock::time_point start = Clock::now());
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double fraction, Clock::time_point now = Clock::now());

 private:
  std::string activity_;
  std::FILE* stream_;
  Clock::time_point next_update_;
  bool is_on_terminal_, is_shown_ = false;
};

}  // namespace graphlint::tool
