#include "trace/code_file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string_view>

#include "trace/names.h"

namespace graphlint::trace {
namespace {

using events::Address;
using events::FrameDefined;

template <class Value>
struct Span {
  Address begin, end;
  Value value;
};

template <class Value>
Value* find_in(std::vector<Span<Value>>& sorted, Address address) {
  const auto after = std::ranges::upper_bound(sorted, address, {}, &Span<Value>::begin);
  return after != sorted.begin() && address < std::prev(after)->end ? &std::prev(after)->value : nullptr;
}

const char* text_attribute(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

std::uint32_t number_attribute(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value);
  return static_cast<std::uint32_t>(value);
}

template <class Visit>
void for_each_range(Dwarf_Die entry, Visit visit) {
  Dwarf_Addr base = 0, begin = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
    if (begin != 0) visit(begin, end);  // the linker leaves the copies that it discarded at address 0
  }
}

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

// A lambda's code is described inside the function that defines it, although it lies elsewhere.
void index_functions(Dwarf_Die parent, std::vector<Span<Dwarf_Die>>& functions) {
  for_each_child(parent, [&functions](Dwarf_Die child) {
    if (dwarf_tag(&child) == DW_TAG_subprogram) {
      for_each_range(child, [&](Address begin, Address end) { functions.push_back({begin, end, child}); });
    }
    index_functions(child, functions);
  });
}

void add_inlined_calls(Dwarf_Die scope, Address address, std::vector<Dwarf_Die>& outermost_first) {
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram || dwarf_haspc(&child, address) != 1) return;
    if (tag == DW_TAG_inlined_subroutine) outermost_first.push_back(child);
    add_inlined_calls(child, address, outermost_first);
  });
}

std::string function_name(Dwarf_Die* function) {
  const char* name = text_attribute(function, DW_AT_linkage_name);
  if (name == nullptr) name = text_attribute(function, DW_AT_name);
  return name != nullptr ? qualified_name(demangle(name)) : "";
}

}  // namespace

class CodeFile::Tables {
 public:
  Tables(const std::string& path, const std::string& build_id) {
    std::error_code ignored;
    if (!session_ || !std::filesystem::is_regular_file(path, ignored)) return;
    Dwfl_Module* module = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    if (module == nullptr) return;
    const unsigned char* bits = nullptr;
    GElf_Addr place = 0;
    const int size = std::max(0, dwfl_module_build_id(module, &bits, &place));
    if (std::string(bits, bits + size) != build_id) return;
    index_symbols(module);
    index_units(module);
  }

  std::vector<FrameDefined> frames_at(Address address) {
    const char* const* symbol = find_in(symbols_, address);
    std::vector<FrameDefined> frames = source_frames_at(address - dwarf_bias_);
    if (frames.empty()) frames.emplace_back();
    if (symbol != nullptr) frames.back().function = qualified_name(demangle(without_clone_suffix(*symbol)));
    return frames;
  }

 private:
  struct Unit {
    Dwarf_Die entry;
    std::optional<std::vector<Span<Dwarf_Die>>> functions;
  };

  static std::string without_clone_suffix(std::string_view symbol) {
    return std::string(symbol.substr(0, symbol.find_first_of(".@")));
  }

  // Sorted once, because libdw's own lookup walks every symbol for every address.
  void index_symbols(Dwfl_Module* module) {
    for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
      GElf_Sym symbol;
      GElf_Addr address = 0;
      const char* name = dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
      if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0) {
        symbols_.push_back({address, address + symbol.st_size, name});
      }
    }
    std::ranges::stable_sort(symbols_, {}, &Span<const char*>::begin);
  }

  // By each unit's own ranges, because Clang writes no .debug_aranges.
  void index_units(Dwfl_Module* module) {
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &dwarf_bias_)) != nullptr;) {
      for_each_range(*unit, [this](Address begin, Address end) { unit_at_.push_back({begin, end, units_.size()}); });
      units_.push_back({*unit, std::nullopt});
    }
    std::ranges::stable_sort(unit_at_, {}, &Span<std::size_t>::begin);
  }

  static std::vector<Dwarf_Die> functions_at(Unit& unit, Address address) {
    if (!unit.functions) {
      index_functions(unit.entry, unit.functions.emplace());
      std::ranges::stable_sort(*unit.functions, {}, &Span<Dwarf_Die>::begin);
    }
    std::vector<Dwarf_Die> outermost_first;
    if (const Dwarf_Die* function = find_in(*unit.functions, address)) {
      outermost_first.push_back(*function);
      add_inlined_calls(*function, address, outermost_first);
    }
    return outermost_first;
  }

  std::vector<FrameDefined> source_frames_at(Address address) {
    const std::size_t* index = find_in(unit_at_, address);
    if (index == nullptr) return {};
    Unit& unit = units_[*index];
    Dwarf_Line* row = dwarf_getsrc_die(&unit.entry, address);
    Dwarf_Files* files = nullptr;
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(&unit.entry, &files, nullptr) != 0)
      return {};
    const char* directory = text_attribute(&unit.entry, DW_AT_comp_dir);
    const auto full_path = [directory](const char* file) {
      return file != nullptr
                 ? (std::filesystem::path(directory != nullptr ? directory : "") / file).lexically_normal().string()
                 : "";
    };

    std::vector<FrameDefined> frames{
        {.file = full_path(dwarf_linesrc(row, nullptr, nullptr)), .line = static_cast<std::uint32_t>(line)}};
    std::vector<Dwarf_Die> functions = functions_at(unit, address);
    for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
      frames.back().function = function_name(&*function);
      frames.back().function_line = number_attribute(&*function, DW_AT_decl_line);
      if (dwarf_tag(&*function) != DW_TAG_inlined_subroutine) break;
      frames.push_back(
          {.file = full_path(dwarf_filesrc(files, number_attribute(&*function, DW_AT_call_file), nullptr, nullptr)),
           .line = number_attribute(&*function, DW_AT_call_line)});
    }
    return frames;
  }

  static Dwfl* begin_session() {
    // libdw would otherwise ask the servers in this variable for debug information.
    unsetenv("DEBUGINFOD_URLS");
    static const Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                          dwfl_offline_section_address, nullptr};
    return dwfl_begin(&callbacks);
  }

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{begin_session(), dwfl_end};
  Dwarf_Addr dwarf_bias_ = 0;
  std::vector<Span<const char*>> symbols_;
  std::vector<Span<std::size_t>> unit_at_;
  std::vector<Unit> units_;
};

CodeFile::CodeFile(const std::string& path, const std::string& build_id)
    : name_(std::filesystem::path(path).filename()),
      package_(package_of(path)),
      tables_(std::make_unique<Tables>(path, build_id)) {}

CodeFile::~CodeFile() = default;

std::vector<FrameDefined> CodeFile::frames_at(Address address) {
  std::vector<FrameDefined> frames = tables_->frames_at(address);
  for (FrameDefined& frame : frames) {
    frame.module = name_;
    frame.package = package_;
    frame.offset = address;
  }
  return frames;
}

}  // namespace graphlint::trace
