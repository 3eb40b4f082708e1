#include "recorder/core/symbols.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>

#include "recorder/cpu/processor.h"

// Provided by the linker.
extern "C" const char __ehdr_start[], _end[];

namespace graphlint::recorder {
namespace {

// A failed lookup of ours must not show up in the program's dlerror(). Testing the result also keeps the lookup
// from being a tail call, which would make RTLD_NEXT relative to our caller.
void* quietly(void* found) {
  if (found == nullptr) dlerror();
  return found;
}

}  // namespace

// Asking dlsym for itself would find ours; dlvsym only matches glibc's versioned one. Every glibc has the first
// version.
Dlsym libc_dlsym() {
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", kFirstGlibcVersion);
  return reinterpret_cast<Dlsym>(found.load());
}

void* symbol_from(void* handle, const char* name) { return quietly(libc_dlsym()(handle, name)); }

void* global_symbol(const char* name) { return quietly(libc_dlsym()(RTLD_DEFAULT, name)); }

void* next_symbol(const char* name) { return quietly(libc_dlsym()(RTLD_NEXT, name)); }

void* global_definition(const char* name) {
  void* found = global_symbol(name);
  Dl_info info{};
  void* entry = nullptr;
  if (found == nullptr || dladdr1(found, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return found;
  if (static_cast<const ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF) return found;
  void* own = symbol_in(recorder_path(), name);
  return is_recorder_code(reinterpret_cast<std::uintptr_t>(own)) ? own : next_symbol(name);
}

void* symbol_in(const char* library, const char* name) {
  void* handle = quietly(dlopen(library, RTLD_LAZY | RTLD_NOLOAD));
  if (handle == nullptr) return nullptr;
  void* found = symbol_from(handle, name);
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

const char* recorder_path() {
  Dl_info recorder{};
  dladdr(__ehdr_start, &recorder);
  return recorder.dli_fname;
}

}  // namespace graphlint::recorder
