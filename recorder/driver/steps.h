// Logs each call of the step that the user would like to capture, and the host's time in it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace graphlint::recorder::steps {

enum class Marker : bool { kFunction, kRange };

// `call` tells the step's end from that of a call inside it, which counts as part of the outer one.
void begin(Marker marker, std::uintptr_t call);
void end(std::uintptr_t call);

// On any thread, since a backward pass has its own.
bool have_begun();

// On this thread.
bool is_open();

// The same, and a launch there shows that the name was right.
bool takes_launch();

// For the suggestions that follow a name which matches nothing. False if it need not be offered again.
bool offer(Marker marker, std::string_view name);

// For as long as the thread may be waiting for the GPU.
class Waiting {
 public:
  explicit Waiting(bool may_wait = true) {
    if (may_wait && is_open()) since_ = std::chrono::steady_clock::now();
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    if (since_ != decltype(since_){}) count();
  }

 private:
  void count() const;

  std::chrono::steady_clock::time_point since_{};
};

}  // namespace graphlint::recorder::steps
