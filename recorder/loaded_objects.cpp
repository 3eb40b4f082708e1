#include "recorder/loaded_objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "recorder/loader.h"
#include "recorder/processor.h"
#include "recorder/session.h"

namespace graphlint::recorder {
namespace {

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::uintptr_t page_of(std::uintptr_t address) { return address & -static_cast<std::uintptr_t>(getpagesize()); }

std::string build_id_in(AddressRange notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  for (std::uintptr_t next = notes.begin; next + sizeof(ElfW(Nhdr)) <= notes.end;) {
    const auto& note = *at<const ElfW(Nhdr)>(next);
    const std::uintptr_t content = next + sizeof note + padded(note.n_namesz);
    next = content + padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && next <= notes.end) return {at<const char>(content), note.n_descsz};
  }
  return "";
}

int add_object(dl_phdr_info* info, std::size_t /*size*/, void* objects) {
  LoadedObject object;
  object.path = info->dlpi_name;
  object.is_program = object.path.empty();
  object.bias = info->dlpi_addr;
  object.extent = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    const AddressRange range{object.bias + segment.p_vaddr, object.bias + segment.p_vaddr + segment.p_memsz};
    if (segment.p_type == PT_LOAD) object.extent = {std::min(object.extent.begin, range.begin), range.end};
    if (segment.p_type == PT_GNU_RELRO) object.read_only_after_load = {page_of(range.begin), page_of(range.end)};
    if (segment.p_type == PT_DYNAMIC) object.dynamic = at<const ElfW(Dyn)>(range.begin);
    if (segment.p_type == PT_NOTE && object.build_id.empty()) object.build_id = build_id_in(range);
  }
  if (std::array<char, PATH_MAX> path{};
      !object.path.starts_with('/') && realpath(object.is_program ? "/proc/self/exe" : info->dlpi_name, path.data())) {
    object.path = path.data();
  }
  static_cast<std::vector<LoadedObject>*>(objects)->push_back(std::move(object));
  return 0;
}

bool overwrite_pointer_in(const LoadedObject& object, void** place, void* value) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  const bool read_only = object.read_only_after_load.contains(address);
  void* page = at<void>(page_of(address));
  const std::lock_guard lock(recorder_mutex());  // two writers must not protect a page under each other
  if (mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return false;
  std::atomic_ref(*place).store(value);
  if (read_only) mprotect(page, 1, PROT_READ);
  return true;
}

std::uintptr_t dynamic_value(const LoadedObject& object, ElfW(Sxword) tag) {
  const ElfW(Dyn)* entry = object.dynamic;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_val;
}

// The loader relocates these in place for most objects, but not for all.
template <class T>
const T* dynamic_table(const LoadedObject& object, ElfW(Sxword) tag) {
  const std::uintptr_t value = dynamic_value(object, tag);
  return at<const T>(value == 0 || object.extent.contains(value) ? value : value + object.bias);
}

// A slot that still points into its own object may be waiting for lazy binding, so bind it as the loader would.
void* target_of(const LoadedObject& object, void* current, const char* symbol) {
  if (!object.extent.contains(reinterpret_cast<std::uintptr_t>(current))) return current;
  void* global = global_definition(symbol);
  return global != nullptr ? global : symbol_in(object.path.c_str(), symbol);
}

void observe_imports(const LoadedObject& object, std::span<const ObservedImport> imports) {
  const auto* symbols = dynamic_table<ElfW(Sym)>(object, DT_SYMTAB);
  const char* names = dynamic_table<char>(object, DT_STRTAB);
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    std::span relocations(dynamic_table<ElfW(Rela)>(object, table), dynamic_value(object, size) / sizeof(ElfW(Rela)));
    if (table == DT_RELA)
      relocations = relocations.subspan(std::min(relocations.size(), dynamic_value(object, DT_RELACOUNT)));
    for (const ElfW(Rela) & relocation : relocations) {
      if (!is_import_relocation(ELF64_R_TYPE(relocation.r_info))) continue;
      const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      const auto import =
          std::ranges::find_if(imports, [name](auto known) { return std::strcmp(known.symbol, name) == 0; });
      if (import == imports.end()) continue;
      auto** slot = at<void*>(object.bias + relocation.r_offset);
      void* real = target_of(object, *slot, name);
      if (real == nullptr || is_recorder_code(reinterpret_cast<std::uintptr_t>(real))) continue;
      overwrite_pointer_in(object, slot, bind_observer(name, import->observer, real));
    }
  }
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

void* hidden_function(const LoadedObject& object, std::string_view symbol) {
  const int file = open(object.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const auto read = [file]<class T>(std::vector<T> items, std::size_t offset) {
    const auto bytes = static_cast<ssize_t>(items.size() * sizeof(T));
    return pread(file, items.data(), items.size() * sizeof(T), static_cast<off_t>(offset)) == bytes ? items
                                                                                                    : std::vector<T>{};
  };
  void* found = nullptr;
  for (const ElfW(Ehdr) & header : read(std::vector<ElfW(Ehdr)>(1), 0)) {
    const auto sections = read(std::vector<ElfW(Shdr)>(header.e_shnum), header.e_shoff);
    const auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
    if (table == sections.end() || table->sh_link >= sections.size()) break;
    const auto names = read(std::vector<char>(sections[table->sh_link].sh_size), sections[table->sh_link].sh_offset);
    for (const ElfW(Sym) & entry : read(std::vector<ElfW(Sym)>(table->sh_size / sizeof(ElfW(Sym))), table->sh_offset)) {
      if (entry.st_name < names.size() && names.back() == '\0' && symbol == &names[entry.st_name])
        found = at<void>(object.bias + entry.st_value);
    }
  }
  close(file);
  return found;
}

bool overwrite_pointer(void** place, void* value) {
  for (const LoadedObject& object : loaded_objects()) {
    if (object.extent.contains(reinterpret_cast<std::uintptr_t>(place)))
      return overwrite_pointer_in(object, place, value);
  }
  return false;
}

void ImportWatcher::cover_loaded_objects() {
  const std::uint64_t changes = loader_changes();
  if (changes == loader_changes_ || busy_.exchange(true)) return;
  if (covered_ == nullptr) covered_ = new std::vector<LoadedObject>();
  std::vector<LoadedObject> objects = loaded_objects();
  for (const LoadedObject& object : objects) {
    const auto is_same = [&](const LoadedObject& other) {
      return other.bias == object.bias && other.path == object.path;
    };
    if (object.dynamic == nullptr || is_recorder_code(object.extent.begin) || std::ranges::any_of(*covered_, is_same))
      continue;
    // Opening it waits for a thread that is still relocating it, and keeps it loaded meanwhile.
    void* handle = dlopen(object.is_program ? nullptr : object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) {
      dlerror();
      continue;
    }
    link_map* map = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_ld == object.dynamic) observe_imports(object, imports_);
    dlclose(handle);
  }
  *covered_ = std::move(objects);
  loader_changes_ = changes;
  busy_ = false;
}

}  // namespace graphlint::recorder
