#include "recorder/core/hidden_symbols.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "recorder/core/loaded_objects.h"

namespace graphlint::recorder {
namespace {

template <class T>
std::vector<T> read_items(int file, std::size_t count, std::size_t offset) {
  std::vector<T> items(count);
  const ssize_t bytes = pread(file, items.data(), count * sizeof(T), static_cast<off_t>(offset));
  items.resize(bytes > 0 ? static_cast<std::size_t>(bytes) / sizeof(T) : 0);
  return items;
}

// A large library has tens of megabytes of names, so only the wanted ones are read.
void read_names(int file, std::uintptr_t bias, std::span<void* const> functions, std::vector<std::string>& names) {
  constexpr std::size_t kLongestName = 1024, kBatch = 4096;
  const auto header = read_items<ElfW(Ehdr)>(file, 1, 0);
  if (header.empty()) return;
  const auto sections = read_items<ElfW(Shdr)>(file, header[0].e_shnum, header[0].e_shoff);
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  const std::size_t count = table->sh_size / sizeof(ElfW(Sym));
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::size_t offset = table->sh_offset + first * sizeof(ElfW(Sym));
    for (const ElfW(Sym) & symbol : read_items<ElfW(Sym)>(file, std::min(kBatch, count - first), offset)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      for (std::size_t index = 0; index < functions.size(); ++index) {
        if (address_of(functions[index]) != bias + symbol.st_value) continue;
        const auto text = read_items<char>(file, kLongestName, sections[table->sh_link].sh_offset + symbol.st_name);
        names[index].assign(text.begin(), std::ranges::find(text, '\0'));
      }
    }
  }
}

}  // namespace

std::vector<std::string> names_of_functions(std::span<void* const> functions) {
  std::vector<std::string> names(functions.size());
  for (const LoadedObject& object : loaded_objects()) {
    if (functions.empty() || !object.extent.contains(address_of(functions.front()))) continue;
    if (const int file = open(object.path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
      read_names(file, object.bias, functions, names);
      close(file);
    }
  }
  return names;
}

}  // namespace graphlint::recorder
