// Hooks for loading and unloading modules. A load is when a kernel's compiler can be asked about it.
#pragma once

#include <utility>
#include <vector>

#include "recorder/driver/call.h"
#include "recorder/driver/kernels.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder::hooks {

template <class... Arguments>
CUresult load_and_declare(const char* path, void** module, Arguments... arguments) {
  DriverCall call(events::CallRole::kQuery);
  if (call.forward(module, arguments...)) declare_kernels(*module, listeners::on_module_loaded(path));
  return call.finish();
}

inline CUresult load_module_file(void** module, const char* path) { return load_and_declare(path, module, path); }

template <class... Options>
CUresult load_module_image(void** module, const void* image, Options... options) {
  return load_and_declare(nullptr, module, image, options...);
}

inline CUresult unload_module(void* module) {
  DriverCall call(events::CallRole::kOther);
  std::vector<void*> parts;
  KernelDeclarations declarations;
  if (call.is_recorded()) {
    log(events::ModuleUnloaded{call.site(), events::ModuleHandle{address_of(module)}});
    parts = forget_module(module);
    declarations = declare_kernels(module, {});
  }
  if (!call.forward(module)) {
    for (void* part : parts) note_library_module(part, module);
    if (!declarations.empty()) declare_kernels(module, std::move(declarations));
  }
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
