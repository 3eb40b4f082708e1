#include "recorder/driver/exceptions.h"

#include <string_view>
#include <typeinfo>

#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/imports.h"

namespace graphlint::recorder {
namespace {

void* on_throw(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (any_capture_is_open()) log_exception_thrown(reinterpret_cast<const std::type_info*>(arguments[1])->name());
  return binding.real;
}

void* on_catch(Binding& binding, const std::uintptr_t* /*arguments*/, const void* /*caller*/) {
  if (any_capture_is_open()) log_exception_reached();
  return binding.real;
}

Observer exception_observer(const Import& entry) {
  const std::string_view symbol = entry.symbol;
  return symbol == "__cxa_throw" ? on_throw : symbol == "__cxa_begin_catch" ? on_catch : nullptr;
}

constinit ImportWatcher exception_watcher(exception_observer);

}  // namespace

void watch_exceptions() { exception_watcher.cover_loaded_objects(); }

void log_exception_thrown(std::string_view type) {
  const Recording recording;
  if (recording && this_thread_is_capturing()) log(events::ExceptionThrown{{intern(type), current_stack()}});
}

void log_exception_reached() {
  const Recording recording;
  if (recording && this_thread_is_capturing()) log(events::ExceptionReached{current_stack()});
}

}  // namespace graphlint::recorder
