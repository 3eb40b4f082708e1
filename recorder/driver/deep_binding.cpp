#include "recorder/driver/deep_binding.h"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "recorder/core/fixed_text.h"
#include "recorder/core/lookup.h"
#include "recorder/core/session.h"
#include "recorder/core/symbols.h"
#include "recorder/driver/entry_points.h"
#include "recorder/driver/imports.h"

namespace graphlint::recorder {
namespace {

struct DeepOpen {
  std::string name;
  std::vector<const void*> loaded_before;
  void* recorder;
};

struct Redirection {
  const LoadedObject* object;
  void** slot;
  void* function;
};

__thread DeepOpen* expected = nullptr;

// The library and then the dependencies that came with it. Empty if it was loaded already, or could not be.
std::vector<LoadedObject> objects_loaded_by(const DeepOpen& open) {
  std::vector<LoadedObject> objects = loaded_objects();
  objects.erase(objects.begin(), std::ranges::find_if(objects, [&open](const LoadedObject& object) {
                  return file_name_of(object.name) == open.name &&
                         std::ranges::count(open.loaded_before, object.dynamic) == 0;
                }));
  return objects;
}

// glibc's handle for a library is its link map. Asking dlopen for it now would run constructors out of order.
void* loader_handle(const LoadedObject& object) {
  Dl_info info{};
  void* map = nullptr;
  return dladdr1(object.dynamic, &info, &map, RTLD_DL_LINKMAP) != 0 ? map : nullptr;
}

// What leads through the recorder and still ends at `target`, if anything does.
void* hook_for(const char* symbol, void* own_export, void* target) {
  if (is_wrapped_symbol(symbol)) return wrap_exported_symbol(symbol, target);
  void* next = next_symbol(symbol);
  return next == target || next == nullptr ? own_export : nullptr;
}

std::vector<Redirection> plan(const DeepOpen& open, const std::vector<LoadedObject>& objects) {
  std::vector<Redirection> redirections;
  void* scope = !objects.empty() ? loader_handle(objects.front()) : nullptr;
  if (scope == nullptr || open.recorder == nullptr) return {};
  for (const LoadedObject& object : objects) {
    for_each_import(object, [&](const Import& entry) {
      if (entry.is_own) return;
      void* own_export = symbol_from(open.recorder, entry.symbol);
      if (!is_recorder_code(address_of(own_export)) && !is_wrapped_symbol(entry.symbol)) return;
      void* target = may_be_unbound(object, entry) ? symbol_from(scope, entry.symbol) : *entry.slot;
      if (target == nullptr || is_recorder_code(address_of(target))) return;
      if (void* hook = hook_for(entry.symbol, own_export, target))
        return redirections.push_back({&object, entry.slot, hook});
      const std::string what = std::string("has its own ") + entry.symbol + ", being opened with RTLD_DEEPBIND";
      if (std::string_view(entry.symbol) == "dlsym") return report_unreachable_library(open.name, what);
      report_blind_spot(open.name + " " + what + ", so those calls were not seen");
    });
  }
  return redirections;
}

}  // namespace

void expect_deep_open(const char* file) {
  const KeptErrno kept;
  static Lookup<void*> recorder;
  auto* open = new DeepOpen{std::string(file_name_of(file)), {}, recorder.get([] {
                              return dlopen(recorder_path(), RTLD_LAZY | RTLD_NOLOAD);
                            })};
  for (const LoadedObject& object : loaded_objects()) open->loaded_before.push_back(object.dynamic);
  expected = open;
}

void check_deep_open() {
  if (expected == nullptr) return;
  const std::unique_ptr<DeepOpen> open(std::exchange(expected, nullptr));
  if (!plan(*open, objects_loaded_by(*open)).empty())
    report_unreachable_library(open->name, "was opened with RTLD_DEEPBIND and could not be followed");
}

void report_unreachable_library(std::string_view file, std::string_view why) {
  const Recording recording(Recording::Start::kIfNeeded);
  if (recording_is_wanted())
    report_blind_spot(std::string(file_name_of(file)) + " " + std::string(why) +
                      ", so any CUDA calls that it made were not seen");
}

// The start-up code of every library calls this profiling hook if anything defines it. That is the one moment at
// which all that a dlopen brings is relocated, no constructor has run, and the loader's lock keeps other threads out.
GRAPHLINT_EXPORT void before_constructors() asm("__gmon_start__");
void before_constructors() {
  if (expected == nullptr) return;
  const std::unique_ptr<DeepOpen> open(std::exchange(expected, nullptr));
  const std::vector<LoadedObject> objects = objects_loaded_by(*open);
  for (const auto& [object, slot, function] : plan(*open, objects)) {
    if (!overwrite_pointer(*object, slot, function))
      report_unreachable_library(open->name, "was opened with RTLD_DEEPBIND and could not be followed");
  }
}

}  // namespace graphlint::recorder
