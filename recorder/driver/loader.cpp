// Interposes dlsym, through which the CUDA runtime and most frameworks reach the driver, and the calls that can load
// a library out of the recorder's sight.
#include <dlfcn.h>

#include <cstring>
#include <string_view>

#include "recorder/core/python.h"
#include "recorder/core/session.h"
#include "recorder/core/symbols.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/deep_binding.h"
#include "recorder/driver/entry_points.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder {
namespace {

__thread const void* lookup_caller = nullptr;
__thread Dlsym next_dlsym = nullptr;

// Our exports must not make a program believe that the driver is loaded when it is not.
void* look_past_our_export(const char* name) {
  if (void* found = next_symbol(name)) return found;
  Dl_info caller{};
  if (void* found = dladdr(lookup_caller, &caller) != 0 ? symbol_in(caller.dli_fname, name) : nullptr) return found;
  void* volatile nothing = libc_dlsym()(RTLD_NEXT, name);  // sets dlerror() for the program
  return nothing;
}

void* find_entry_point(void* handle, const char* name) {
  void* real = next_dlsym(handle, name);
  if (is_recorder_code(reinterpret_cast<std::uintptr_t>(real))) real = look_past_our_export(name);
  return real != nullptr ? wrap_exported_symbol(name, real) : nullptr;
}

// RTLD_NEXT and RTLD_DEFAULT depend on the caller's address, so all but the driver's names are passed on by a jump.
// An RTLD_NEXT lookup of those comes from another interposer, whose calls already pass through us.
void* route_dlsym(Binding& binding, const std::uintptr_t* arguments, const void* caller) {
  check_deep_open();
  const auto* name = pointer_to<const char>(arguments[1]);
  if (name != nullptr && arguments[0] != reinterpret_cast<std::uintptr_t>(RTLD_NEXT)) {
    if (std::strncmp(name, "cu", 2) == 0 && is_wrapped_symbol(name)) {
      lookup_caller = caller;
      next_dlsym = reinterpret_cast<Dlsym>(next_function(binding));
      return reinterpret_cast<void*>(find_entry_point);
    }
    if (std::string_view(name).starts_with("PyInit_") && recording_is_wanted() && python::holds_gil())
      listeners::on_extension_load(name);
  }
  return next_function(binding);
}

void before_open(std::uintptr_t file, std::uintptr_t flags) {
  check_deep_open();
  if (file != 0 && (flags & (RTLD_DEEPBIND | RTLD_NOLOAD)) == RTLD_DEEPBIND && recording_is_wanted())
    expect_deep_open(pointer_to<const char>(file));
}

// These two end in a jump as well, since the caller's address decides which RPATH and $ORIGIN apply.
void* route_dlopen(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  void* real = next_function(binding);
  before_open(arguments[0], arguments[1]);
  return real;
}

void* route_dlmopen(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  void* real = next_function(binding);
  if (static_cast<Lmid_t>(arguments[0]) == LM_ID_BASE) {
    before_open(arguments[1], arguments[2]);
  } else if (arguments[1] != 0) {
    report_unreachable_library(pointer_to<const char>(arguments[1]), "was loaded into another namespace, with dlmopen");
  }
  return real;
}

}  // namespace

GRAPHLINT_OBSERVED_EXPORT(dlsym, route_dlsym);
GRAPHLINT_OBSERVED_EXPORT(dlopen, route_dlopen);
GRAPHLINT_OBSERVED_EXPORT(dlmopen, route_dlmopen);

}  // namespace graphlint::recorder
