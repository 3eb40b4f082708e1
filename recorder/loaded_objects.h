// The executable and the libraries in this process, and changes to their tables of function pointers.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recorder/binding.h"
#include "recorder/native_stack.h"

namespace graphlint::recorder {

struct LoadedObject {
  std::string path;
  bool is_program = false;
  std::uintptr_t bias = 0;
  AddressRange extent, read_only_after_load;
  const ElfW(Dyn) * dynamic = nullptr;
  std::string build_id;
};

std::vector<LoadedObject> loaded_objects();

// Grows whenever a library is loaded or unloaded.
std::uint64_t loader_changes();

// A function that a library does not export, from its file's symbol table. Null if it was stripped.
void* hidden_function(const LoadedObject& object, std::string_view symbol);

// Stores to a vtable or an import table, which the loader may have made read-only.
bool overwrite_pointer(void** place, void* value);

struct ObservedImport {
  const char* symbol;
  Observer observer;
};

// Routes every loaded object's calls to some functions through observers. Exporting them instead would force one
// definition on the whole process, although libraries opened with RTLD_LOCAL may each bring their own C++ runtime.
class ImportWatcher {
 public:
  constexpr explicit ImportWatcher(std::span<const ObservedImport> imports) : imports_(imports) {}

  // Cheap unless a library was loaded since the last call.
  void cover_loaded_objects();

 private:
  std::span<const ObservedImport> imports_;
  std::atomic<std::uint64_t> loader_changes_ = 0;
  std::atomic<bool> busy_ = false;
  std::vector<LoadedObject>* covered_ = nullptr;
};

}  // namespace graphlint::recorder
