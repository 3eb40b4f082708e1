#include "recorder/driver/bind.h"

#include <cstring>
#include <mutex>

#include "recorder/core/session.h"
#include "recorder/core/symbols.h"

namespace graphlint::recorder {
namespace {

std::size_t bindings_used = 0;

}  // namespace

void* bind(const Binding& row, void* real) {
  {
    const std::lock_guard lock(recorder_mutex());
    for (std::size_t index = 0; index < bindings_used; ++index) {
      const Binding& known = graphlint_stub_bindings[index];
      if (known.real == real && known.hook == row.hook && known.observer == row.observer &&
          known.per_thread_stream == row.per_thread_stream) {
        return stub_address(index);
      }
    }
    if (bindings_used < GRAPHLINT_STUB_COUNT) {
      Binding& binding = graphlint_stub_bindings[bindings_used];
      binding.hook = row.hook;
      binding.observer = row.observer;
      binding.name = row.observer != nullptr ? strdup(row.name) : row.name;
      binding.symbol = row.symbol;
      binding.per_thread_stream = row.per_thread_stream;
      binding.real = real;
      return stub_address(bindings_used++);
    }
  }
  report_blind_spot("the program loaded too many copies of the driver's entry points to follow", Loss::kIncomplete);
  return real;
}

void* bind_observer(const char* name, Observer observer, void* real) {
  return bind({.hook = &kHook<graphlint_observe_and_jump>, .observer = observer, .name = name}, real);
}

void* next_function(Binding& binding) {
  void* known = binding.real.load(std::memory_order_relaxed);
  return known != nullptr ? known : binding.real = next_symbol(binding.symbol);
}

std::span<Binding> dynamic_bindings() { return {graphlint_stub_bindings, bindings_used}; }

}  // namespace graphlint::recorder
