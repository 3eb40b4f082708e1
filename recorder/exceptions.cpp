#include "recorder/exceptions.h"

#include <array>
#include <typeinfo>

#include "recorder/adapters/python_raise.h"
#include "recorder/captures.h"
#include "recorder/loaded_objects.h"
#include "recorder/session.h"
#include "recorder/stacks.h"
#include "recorder/thread_state.h"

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

constexpr std::array<ObservedImport, 2> kImports{{{"__cxa_throw", on_throw}, {"__cxa_begin_catch", on_catch}}};
constinit ImportWatcher watcher(kImports);

}  // namespace

void watch_exceptions() {
  watcher.cover_loaded_objects();
  python_raise::on_capture_began();
}

void log_exception_thrown(std::string_view type) {
  const Recording recording;
  if (recording && this_thread().open_captures > 0) log(events::ExceptionThrown{{intern(type), current_stack()}});
}

void log_exception_reached() {
  const Recording recording;
  if (recording && this_thread().open_captures > 0) log(events::ExceptionReached{current_stack()});
}

}  // namespace graphlint::recorder
