#include "recorder/core/loaded_objects.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <span>

#include "recorder/core/process_state.h"

namespace graphlint::recorder {
namespace {

std::uintptr_t page_of(std::uintptr_t address) { return address & -static_cast<std::uintptr_t>(getpagesize()); }

std::string build_id_in(AddressRange notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  for (std::uintptr_t next = notes.begin; next + sizeof(ElfW(Nhdr)) <= notes.end;) {
    const auto& note = *pointer_to<const ElfW(Nhdr)>(next);
    const std::uintptr_t content = next + sizeof note + padded(note.n_namesz);
    next = content + padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && next <= notes.end) return {pointer_to<const char>(content), note.n_descsz};
  }
  return "";
}

int add_object(dl_phdr_info* info, std::size_t /*size*/, void* objects) {
  LoadedObject object;
  object.path = object.name = info->dlpi_name;
  object.is_program = object.path.empty();
  object.bias = info->dlpi_addr;
  object.extent = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    const AddressRange range{object.bias + segment.p_vaddr, object.bias + segment.p_vaddr + segment.p_memsz};
    if (segment.p_type == PT_LOAD) object.extent = {std::min(object.extent.begin, range.begin), range.end};
    if (segment.p_type == PT_GNU_RELRO) object.read_only_after_load = {page_of(range.begin), page_of(range.end)};
    if (segment.p_type == PT_DYNAMIC) object.dynamic = pointer_to<const ElfW(Dyn)>(range.begin);
    if (segment.p_type == PT_NOTE && object.build_id.empty()) object.build_id = build_id_in(range);
  }
  if (std::array<char, PATH_MAX> path{};
      !object.path.starts_with('/') && realpath(object.is_program ? "/proc/self/exe" : info->dlpi_name, path.data())) {
    object.path = path.data();
  }
  static_cast<std::vector<LoadedObject>*>(objects)->push_back(std::move(object));
  return 0;
}

}  // namespace

std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(add_object, &objects);
  return objects;
}

std::uint64_t loader_changes() {
  std::uint64_t changes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* out) {
        *static_cast<std::uint64_t*>(out) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &changes);
  return changes;
}

bool overwrite_pointer(const LoadedObject& object, void** place, void* value) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  const bool read_only = object.read_only_after_load.contains(address);
  void* page = pointer_to<void>(page_of(address));
  const std::lock_guard lock(recorder_mutex());  // two writers must not protect a page under each other
  if (mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return false;
  std::atomic_ref(*place).store(value);
  if (read_only) mprotect(page, 1, PROT_READ);
  return true;
}

bool overwrite_pointer(void** place, void* value) {
  for (const LoadedObject& object : loaded_objects()) {
    if (object.extent.contains(reinterpret_cast<std::uintptr_t>(place))) return overwrite_pointer(object, place, value);
  }
  return false;
}

}  // namespace graphlint::recorder
