#include "recorder/adapters/python_steps.h"

#include <array>
#include <atomic>
#include <string_view>

#include "recorder/core/log.h"
#include "recorder/core/python.h"
#include "recorder/core/stacks.h"
#include "recorder/core/wanted_step.h"
#include "recorder/driver/steps.h"

namespace graphlint::recorder::python_steps {
namespace {

using python::Object;

// From 3.12 on, every other function is switched off after its first calls, and then costs nothing.
constexpr const char* kInstall = R"(
import sys

if hasattr(sys, "monitoring"):
    monitoring, events = sys.monitoring, sys.monitoring.events
    tool = next(tool for tool in (3, 4) if monitoring.get_tool(tool) is None)
    monitoring.use_tool_id(tool, "graphlint steps")
    keep_switch(monitoring.DISABLE)
    callbacks = {events.PY_START: on_start, events.PY_RESUME: on_start, events.PY_RETURN: on_return,
                 events.PY_YIELD: on_return, events.PY_UNWIND: on_unwind}
    for event, callback in callbacks.items():
        monitoring.register_callback(tool, event, callback)
    monitoring.set_events(tool, sum(callbacks))
else:
    import threading

    if sys.getprofile():
        raise RuntimeError
    threading.setprofile(start_profiling)
    start_profiling()
)";

Object* switch_off = nullptr;

std::string_view last_name_in(std::string_view path, char separator = '.') {
  return path.substr(path.rfind(separator) + 1);
}

bool has_steps_name(std::string_view function) { return last_name_in(function) == last_name_in(wanted_step()); }

// What stands before the function's own name may be its class, a subclass that inherits it, or its module.
bool is_step(python::Frame frame, const std::string& function) {
  const std::string& wanted = wanted_step();
  if (("." + function).ends_with("." + wanted)) return true;
  const std::string owner(last_name_in(std::string_view(wanted).substr(0, wanted.rfind('.'))));
  const Object* receiver = python::receiver_of(frame);
  return (receiver != nullptr && python::derives_from(receiver, owner)) ||
         last_name_in(python::describe(frame).file, '/') == owner + ".py";
}

// Says whether this function's later calls matter.
bool note_call() {
  const python::Frame frame = python::running_frame();
  if (frame.code == nullptr) return true;
  const std::string function = python::function_of(frame);
  if (function == "is_current_stream_capturing") {
    if (const Recording recording; recording && steps::is_open()) log(events::CaptureAsked{current_stack()});
    return true;
  }
  const bool has_name = has_steps_name(function);
  if (!has_name || !is_step(frame, function)) return steps::offer(steps::Marker::kFunction, function) || has_name;
  steps::begin(steps::Marker::kFunction, address_of(frame.locals));
  return true;
}

void note_return() { steps::end(address_of(python::running_frame().locals)); }

Object* go_on_if(bool is_needed) {
  if (is_needed) return python::none();
  python::call<void>("Py_IncRef", switch_off);
  return switch_off;
}

Object* keep_switch(Object* /*self*/, Object* const* arguments, std::intptr_t /*count*/) {
  python::call<void>("Py_IncRef", switch_off = arguments[0]);
  return python::none();
}

Object* on_start(Object* /*self*/, Object* const* /*arguments*/, std::intptr_t /*count*/) {
  return go_on_if(note_call());
}

Object* on_return(Object* /*self*/, Object* const* /*arguments*/, std::intptr_t /*count*/) {
  note_return();
  const python::Frame frame = python::running_frame();
  return go_on_if(frame.code == nullptr || has_steps_name(python::function_of(frame)));
}

Object* on_unwind(Object* /*self*/, Object* const* /*arguments*/, std::intptr_t /*count*/) {
  note_return();
  return python::none();
}

int profile(Object* /*self*/, Object* /*frame*/, int event, Object* /*details*/) {
  constexpr int kCall = 0, kReturn = 3;
  if (event == kCall) note_call();
  if (event == kReturn) note_return();
  return 0;
}

Object* start_profiling(Object* /*self*/, Object* const* /*arguments*/, std::intptr_t /*count*/) {
  python::call<void>("PyEval_SetProfile", profile, nullptr);
  return python::none();
}

}  // namespace

void attach_now() {
  static constexpr std::array<python::Method, 5> kMethods{{{"keep_switch", keep_switch},
                                                           {"on_start", on_start},
                                                           {"on_return", on_return},
                                                           {"on_unwind", on_unwind},
                                                           {"start_profiling", start_profiling}}};
  static constinit std::atomic<bool> attached = false;
  if (wanted_step().empty() || python::minor_version() == 0 || attached.exchange(true)) return;
  if (!python::run(kInstall, kMethods))
    report_blind_spot("another tool profiles Python, so no function could be recognised as the step");
}

void attach_soon() {
  static constinit std::atomic<bool> asked = false;
  if (!wanted_step().empty() && python::minor_version() != 0 && !asked.exchange(true)) {
    asked = python::run_later([](void* /*argument*/) {
      attach_now();
      return 0;
    });
  }
}

}  // namespace graphlint::recorder::python_steps
