#include "recorder/driver/imports.h"

#include <dlfcn.h>

#include <algorithm>
#include <span>

#include "recorder/core/symbols.h"
#include "recorder/cpu/processor.h"

namespace graphlint::recorder {
namespace {

std::uintptr_t dynamic_value(const LoadedObject& object, ElfW(Sxword) tag) {
  const ElfW(Dyn)* entry = object.dynamic;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_val;
}

// The loader relocates these in place for most objects, but not for all.
template <class T>
const T* dynamic_table(const LoadedObject& object, ElfW(Sxword) tag) {
  const std::uintptr_t value = dynamic_value(object, tag);
  return pointer_to<const T>(value == 0 || object.extent.contains(value) ? value : value + object.bias);
}

// What the slot is bound to, or what the loader would bind it to.
void* target_of(const LoadedObject& object, const Import& entry) {
  if (!may_be_unbound(object, entry)) return *entry.slot;
  void* global = global_definition(entry.symbol);
  return global != nullptr ? global : symbol_in(object.path.c_str(), entry.symbol);
}

void observe_imports(const LoadedObject& object, ImportWatcher::Choose choose) {
  for_each_import(object, [&](const Import& entry) {
    const Observer observer = choose(entry);
    void* real = observer != nullptr ? target_of(object, entry) : nullptr;
    if (real != nullptr && !is_recorder_code(address_of(real)))
      overwrite_pointer(object, entry.slot, bind_observer(entry.symbol, observer, real));
  });
}

}  // namespace

void for_each_import(const LoadedObject& object, const std::function<void(const Import&)>& visit) {
  if (object.dynamic == nullptr) return;
  const auto* symbols = dynamic_table<ElfW(Sym)>(object, DT_SYMTAB);
  const char* names = dynamic_table<char>(object, DT_STRTAB);
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    std::span relocations(dynamic_table<ElfW(Rela)>(object, table), dynamic_value(object, size) / sizeof(ElfW(Rela)));
    if (table == DT_RELA)
      relocations = relocations.subspan(std::min(relocations.size(), dynamic_value(object, DT_RELACOUNT)));
    for (const ElfW(Rela) & relocation : relocations) {
      if (!is_import_relocation(ELF64_R_TYPE(relocation.r_info))) continue;
      const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      visit(
          {names + symbol.st_name, pointer_to<void*>(object.bias + relocation.r_offset), symbol.st_shndx != SHN_UNDEF});
    }
  }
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
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_ld == object.dynamic) observe_imports(object, choose_);
    dlclose(handle);
  }
  *covered_ = std::move(objects);
  loader_changes_ = changes;
  busy_ = false;
}

}  // namespace graphlint::recorder
