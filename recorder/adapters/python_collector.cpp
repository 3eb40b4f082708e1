#include "recorder/adapters/python_collector.h"

#include <array>
#include <atomic>

#include "recorder/core/python.h"

namespace graphlint::recorder::python_collector {
namespace {

// The interpreter's own flag would not do: finalizers release the GIL, and other threads then free blocks too.
constexpr const char* kInstall = R"(
import gc

gc.callbacks.append(on_collection)
)";

python::Object* on_collection(python::Object* /*self*/, python::Object* const* arguments, std::intptr_t count) {
  static const auto compare =
      reinterpret_cast<int (*)(python::Object*, const char*)>(global_symbol("PyUnicode_CompareWithASCIIString"));
  if (count == 2) python::set_collecting(compare(arguments[0], "start") == 0);
  return python::none();
}

}  // namespace

void attach_now() {
  static constexpr std::array<python::Method, 1> kMethods{{{"on_collection", on_collection}}};
  static constinit std::atomic<bool> attached = false;
  if (!attached.exchange(true)) attached = python::run(kInstall, kMethods);
}

void attach_soon() {
  static constinit std::atomic<bool> asked = false;
  if (python::minor_version() != 0 && !asked.exchange(true)) {
    asked = python::run_later([](void* /*argument*/) {
      attach_now();
      return 0;
    });
  }
}

}  // namespace graphlint::recorder::python_collector
