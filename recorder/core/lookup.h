// A value computed on first use. Unlike a function's static, no thread waits for another, which might hold the
// dynamic loader's lock that the computation needs.
#pragma once

#include <atomic>

namespace graphlint::recorder {

template <class Value>
class Lookup {
 public:
  template <class Find>
  const Value& get(Find find) {
    const Value* known = value_.load(std::memory_order_acquire);
    return known != nullptr ? *known : compute(find);
  }

 private:
  template <class Find>
  [[gnu::cold, gnu::noinline]] const Value& compute(Find find) {
    const Value* known = nullptr;
    const auto* found = new Value(find());
    if (value_.compare_exchange_strong(known, found)) return *found;
    delete found;
    return *known;
  }

  std::atomic<const Value*> value_ = nullptr;
};

}  // namespace graphlint::recorder
