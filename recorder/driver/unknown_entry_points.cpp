#include "recorder/driver/unknown_entry_points.h"

#include <string>

#include "recorder/core/session.h"
#include "recorder/driver/graph_related.h"
#include "recorder/driver/imports.h"

namespace graphlint::recorder {
namespace {

void* on_unknown_call(Binding& binding, const std::uintptr_t* /*arguments*/, const void* /*caller*/) {
  if (const Recording recording(Recording::Start::kIfNeeded); recording) {
    report_blind_spot(std::string(binding.name) + " was called in a form that this graphlint does not know",
                      captures_into_graph(binding.name) ? Loss::kIncomplete : Loss::kPartial);
  }
  return binding.real;
}

// The known ones are bound to the recorder's exports, which a watcher leaves alone.
Observer unknown_observer(const Import& entry) {
  return !entry.is_own && concerns_graphs(entry.symbol) ? on_unknown_call : nullptr;
}

constinit ImportWatcher unknown_watcher(unknown_observer);

}  // namespace

void* wrap_unknown(const char* name, void* real) { return bind_observer(name, on_unknown_call, real); }

void watch_unknown_imports() { unknown_watcher.cover_loaded_objects(); }

}  // namespace graphlint::recorder
