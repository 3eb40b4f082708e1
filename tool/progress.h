// A one-line progress display for long sealing or checking. It shows only on a terminal, and only after a second.
#pragma once

#include <chrono>
#include <string>

namespace graphlint::tool {

class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double fraction);

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point next_update_;
  bool is_on_terminal_, is_shown_ = false;
};

}  // namespace graphlint::tool
