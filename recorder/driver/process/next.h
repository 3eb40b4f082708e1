// The function that a hook stands in front of. Each file finds its own before the program runs, since the loader may
// not be called after vfork or in a signal handler.
#pragma once

#include <atomic>

#include "recorder/core/symbols.h"

namespace graphlint::recorder {

template <class Function>
class Next {
 public:
  constexpr explicit Next(const char* name, void* (*find)(const char*) = next_symbol) : name_(name), find_(find) {}

  // Null if this glibc lacks it.
  Function* get() {
    if (!is_known_) function_ = find_(name_), is_known_ = true;
    return reinterpret_cast<Function*>(function_.load());
  }

 private:
  const char* name_;
  void* (*find_)(const char*);
  std::atomic<void*> function_ = nullptr;
  std::atomic<bool> is_known_ = false;
};

}  // namespace graphlint::recorder
