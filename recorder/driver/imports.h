// The tables through which loaded objects call each other.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "recorder/core/loaded_objects.h"
#include "recorder/driver/bind.h"

namespace graphlint::recorder {

struct Import {
  const char* symbol;
  void** slot;
  bool is_own;  // the object defines the function itself
};

void for_each_import(const LoadedObject& object, const std::function<void(const Import&)>& visit);

// A slot that still points into its own object may be waiting for lazy binding.
inline bool may_be_unbound(const LoadedObject& object, const Import& entry) {
  return object.extent.contains(address_of(*entry.slot));
}

// Routes every loaded object's calls to some functions through observers. Exporting them instead would force one
// definition on the whole process, although libraries opened with RTLD_LOCAL may each bring their own C++ runtime.
class ImportWatcher {
 public:
  // Null leaves the import alone.
  using Choose = Observer (*)(const Import& entry);

  constexpr explicit ImportWatcher(Choose choose) : choose_(choose) {}

  // Cheap unless a library was loaded since the last call.
  void cover_loaded_objects();

 private:
  Choose choose_;
  std::atomic<std::uint64_t> loader_changes_ = 0;
  std::atomic<bool> busy_ = false;
  std::vector<LoadedObject>* covered_ = nullptr;
};

}  // namespace graphlint::recorder
