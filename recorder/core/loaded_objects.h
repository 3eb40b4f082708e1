// The executable and the libraries in this process, and changes to their tables of function pointers.
#pragma once

#include <link.h>

#include <cstdint>
#include <string>
#include <vector>

#include "recorder/core/addresses.h"

namespace graphlint::recorder {

struct LoadedObject {
  std::string path;
  std::string name;  // the path as the loader found it
  bool is_program = false;
  std::uintptr_t bias = 0;
  AddressRange extent, read_only_after_load;
  const ElfW(Dyn) * dynamic = nullptr;
  std::string build_id;
};

std::vector<LoadedObject> loaded_objects();

// Grows whenever a library is loaded or unloaded.
std::uint64_t loader_changes();

// Stores to a vtable or an import table, which the loader may have made read-only.
bool overwrite_pointer(void** place, void* value);
bool overwrite_pointer(const LoadedObject& object, void** place, void* value);

}  // namespace graphlint::recorder
