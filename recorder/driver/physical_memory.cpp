#include "recorder/driver/physical_memory.h"

#include <iterator>
#include <map>
#include <unordered_map>

#include "recorder/core/process_state.h"

namespace graphlint::recorder {
namespace {

struct PhysicalMemory {
  struct Held {
    events::PhysicalId id{};
    unsigned references = 0;
  };
  std::unordered_map<PhysicalHandle, Held> handles;
  std::map<events::Address, events::PhysicalId> mappings;
  std::uint32_t count = 0;

  // A handle that is not known yet, such as a multicast object's, stands for new memory.
  Held& held(PhysicalHandle handle) {
    Held& known = handles[handle];
    if (known.id == events::PhysicalId::kNone) known.id = static_cast<events::PhysicalId>(++count);
    return known;
  }
};

}  // namespace

void note_physical_created(PhysicalHandle handle) {
  const std::lock_guard lock(recorder_mutex());
  PhysicalMemory& memory = process_state<PhysicalMemory>();
  memory.handles.erase(handle);
  ++memory.held(handle).references;
}

void note_physical_imported(PhysicalHandle handle) {
  const std::lock_guard lock(recorder_mutex());
  ++process_state<PhysicalMemory>().held(handle).references;
}

void note_physical_retained(PhysicalHandle handle, events::Address mapped_at) {
  const std::lock_guard lock(recorder_mutex());
  PhysicalMemory& memory = process_state<PhysicalMemory>();
  if (const auto above = memory.mappings.upper_bound(mapped_at); above != memory.mappings.begin())
    memory.handles.try_emplace(handle, PhysicalMemory::Held{std::prev(above)->second});
  ++memory.held(handle).references;
}

events::PhysicalId physical_id(PhysicalHandle handle) {
  const std::lock_guard lock(recorder_mutex());
  const auto& handles = process_state<PhysicalMemory>().handles;
  const auto entry = handles.find(handle);
  return entry != handles.end() ? entry->second.id : events::PhysicalId::kNone;
}

void note_physical_released(PhysicalHandle handle, events::PhysicalId id) {
  const std::lock_guard lock(recorder_mutex());
  auto& handles = process_state<PhysicalMemory>().handles;
  const auto entry = handles.find(handle);
  if (entry != handles.end() && entry->second.id == id && entry->second.references-- <= 1) handles.erase(entry);
}

events::PhysicalId note_mapped(events::Address address, PhysicalHandle handle) {
  const std::lock_guard lock(recorder_mutex());
  PhysicalMemory& memory = process_state<PhysicalMemory>();
  return memory.mappings[address] = memory.held(handle).id;
}

void note_unmapped(events::Address address, std::size_t size) {
  const std::lock_guard lock(recorder_mutex());
  auto& mappings = process_state<PhysicalMemory>().mappings;
  mappings.erase(mappings.lower_bound(address), mappings.lower_bound(address + size));
}

}  // namespace graphlint::recorder
