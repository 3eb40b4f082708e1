// Interposes dlsym: the CUDA runtime, Triton and XLA all reach the driver through it.
#include "recorder/loader.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <string_view>

#include "recorder/adapters/cupy.h"
#include "recorder/entry_points.h"
#include "recorder/processor.h"
#include "recorder/session.h"

// Provided by the linker.
extern "C" const char __ehdr_start[], _end[];

namespace graphlint::recorder {
namespace {

using Dlsym = void* (*)(void* handle, const char* name);

__thread const void* lookup_caller = nullptr;

// Asking dlsym for itself would find ours; dlvsym only matches glibc's versioned one.
Dlsym libc_dlsym() {
  static constinit std::atomic<void*> found = nullptr;
  for (const char* version : kDlsymVersions) {
    if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return reinterpret_cast<Dlsym>(found.load());
}

// The next preloaded library's dlsym hook, else glibc's.
Dlsym next_dlsym() {
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = next_symbol("dlsym");
  return reinterpret_cast<Dlsym>(found.load());
}

// A failed lookup of ours must not show up in the program's dlerror(). Testing the result also keeps the lookup
// from being a tail call, which would make RTLD_NEXT relative to our caller.
void* quietly(void* found) {
  if (found == nullptr) dlerror();
  return found;
}

// Our exports must not make a program believe that the driver is loaded when it is not.
void* look_past_our_export(const char* name) {
  if (void* found = next_symbol(name)) return found;
  Dl_info caller{};
  if (void* found = dladdr(lookup_caller, &caller) != 0 ? symbol_in(caller.dli_fname, name) : nullptr) return found;
  void* volatile nothing = libc_dlsym()(RTLD_NEXT, name);  // sets dlerror() for the program
  return nothing;
}

void* find_entry_point(void* handle, const char* name) {
  void* real = next_dlsym()(handle, name);
  if (is_recorder_code(reinterpret_cast<std::uintptr_t>(real))) real = look_past_our_export(name);
  return real != nullptr ? wrap_exported_symbol(name, real) : nullptr;
}

// RTLD_NEXT and RTLD_DEFAULT depend on the caller's address, so all but the driver's names are passed on by a jump.
// An RTLD_NEXT lookup of those comes from another interposer, whose calls already pass through us.
void* route_dlsym(Binding& /*binding*/, const std::uintptr_t* arguments, const void* caller) {
  const auto* name = reinterpret_cast<const char*>(arguments[1]);  // NOLINT(performance-no-int-to-ptr)
  if (name != nullptr && arguments[0] != reinterpret_cast<std::uintptr_t>(RTLD_NEXT)) {
    if (std::strncmp(name, "cu", 2) == 0 && is_wrapped_symbol(name)) {
      lookup_caller = caller;
      return reinterpret_cast<void*>(find_entry_point);
    }
    if (std::string_view(name).starts_with("PyInit_") && recording_is_wanted()) cupy::on_extension_load(name);
  }
  return reinterpret_cast<void*>(next_dlsym());
}

}  // namespace

void* global_symbol(const char* name) { return quietly(libc_dlsym()(RTLD_DEFAULT, name)); }

void* next_symbol(const char* name) { return quietly(libc_dlsym()(RTLD_NEXT, name)); }

void* global_definition(const char* name) {
  void* found = global_symbol(name);
  Dl_info info{};
  void* entry = nullptr;
  if (found == nullptr || dladdr1(found, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return found;
  if (static_cast<const ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF) return found;
  Dl_info recorder{};
  dladdr(__ehdr_start, &recorder);
  void* own = symbol_in(recorder.dli_fname, name);
  return is_recorder_code(reinterpret_cast<std::uintptr_t>(own)) ? own : next_symbol(name);
}

void* symbol_in(const char* library, const char* name) {
  void* handle = quietly(dlopen(library, RTLD_LAZY | RTLD_NOLOAD));
  if (handle == nullptr) return nullptr;
  void* found = quietly(libc_dlsym()(handle, name));
  dlclose(handle);
  return found;
}

AddressRange extent_of(const void* symbol) {
  Dl_info info{};
  void* entry = nullptr;
  if (symbol == nullptr || dladdr1(symbol, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return {};
  const auto begin = reinterpret_cast<std::uintptr_t>(symbol);
  return {begin, begin + static_cast<const ElfW(Sym)*>(entry)->st_size};
}

bool in_same_object(const void* first, const void* second) {
  Dl_info one{}, other{};
  return dladdr(first, &one) != 0 && dladdr(second, &other) != 0 && one.dli_fbase == other.dli_fbase;
}

bool is_recorder_code(std::uintptr_t address) {
  return address >= reinterpret_cast<std::uintptr_t>(__ehdr_start) && address < reinterpret_cast<std::uintptr_t>(_end);
}

extern "C" {
constinit Binding graphlint_dlsym_binding{.hook = &kHook<graphlint_observe_and_jump>, .observer = route_dlsym};
}

}  // namespace graphlint::recorder

asm(GRAPHLINT_EXPORTED_STUB("dlsym", "graphlint_dlsym_binding"));
