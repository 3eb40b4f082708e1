#include "recorder/adapters/python_raise.h"

#include <array>
#include <atomic>
#include <string_view>

#include "recorder/core/python.h"
#include "recorder/core/session.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/exceptions.h"

namespace graphlint::recorder::python_raise {
namespace {

using python::Object;

constexpr int kFirstWithMonitoring = 12;

// Ids 3 and 4 are the ones that Python leaves to other tools.
constexpr const char* kMonitor = R"(
import sys

tool = next(tool for tool in (4, 3) if sys.monitoring.get_tool(tool) is None)
sys.monitoring.use_tool_id(tool, "graphlint")
sys.monitoring.register_callback(tool, sys.monitoring.events.RAISE, on_raise)
sys.monitoring.set_events(tool, sys.monitoring.events.RAISE)
)";

void report_unwatched() {
  report_blind_spot("another tool traces Python, so an abandoned capture is shown at its beginning, not at the raise");
}

// Python reports an exception again in each frame that it passes, each time with a longer traceback.
void log_raise(Object* exception, Object* traceback) {
  const std::string_view type = python::type_name(exception);
  if (type.starts_with("Stop") || type == "GeneratorExit") return;
  Object* none = python::none();
  Object* deeper = traceback != nullptr && traceback != none
                       ? python::call("PyObject_GetAttrString", traceback, "tb_next")
                       : nullptr;
  if (deeper == nullptr || deeper == none) log_exception_thrown(type);
  log_exception_reached();
  for (Object* object : {deeper, none}) python::call<void>("Py_DecRef", object);
}

Object* on_raise(Object* /*self*/, Object* const* arguments, std::intptr_t count) {
  if (any_capture_is_open() && count == 3) {
    Object* traceback = python::call("PyException_GetTraceback", arguments[2]);
    log_raise(arguments[2], traceback);
    python::call<void>("Py_DecRef", traceback);
  }
  return python::none();
}

int start_monitoring(void* /*argument*/) {
  static constexpr std::array<python::Method, 1> kMethods{{{"on_raise", on_raise}}};
  if (!python::run(kMonitor, kMethods)) report_unwatched();
  return 0;
}

// Older versions only have a trace function. It slows every line, so it removes itself after the capture.
int trace(Object* /*self*/, Object* /*frame*/, int event, Object* details) {
  constexpr int kException = 1;
  if (!any_capture_is_open()) {
    python::call<void>("PyEval_SetTrace", nullptr, nullptr);
  } else if (event == kException) {
    log_raise(python::call("PyTuple_GetItem", details, std::intptr_t{1}),
              python::call("PyTuple_GetItem", details, std::intptr_t{2}));
  }
  return 0;
}

int start_tracing(void* /*argument*/) {
  if (python::run("import sys\nif sys.gettrace(): raise RuntimeError", {})) {
    python::call<void>("PyEval_SetTrace", trace, nullptr);
  } else {
    report_unwatched();
  }
  return 0;
}

}  // namespace

void attach() {
  static constinit std::atomic<bool> asked = false;
  if (python::minor_version() >= kFirstWithMonitoring && !asked.exchange(true))
    asked = python::run_later(start_monitoring);
}

void on_capture_began() {
  attach();
  if (python::minor_version() != 0 && python::minor_version() < kFirstWithMonitoring) python::run_later(start_tracing);
}

}  // namespace graphlint::recorder::python_raise
