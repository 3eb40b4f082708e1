#include "recorder/probes/footprints/machine_code.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_set>
#include <vector>

namespace graphlint::recorder::footprints {
namespace {

// NVIDIA does not publish these. They are what nvdisasm shows for sm_75 to sm_120, in an instruction's low nine bits.
constexpr unsigned kOldestArchitecture = 75, kNewestArchitecture = 129;
constexpr std::array<unsigned, 2> kLoads{0x180, 0x181};                               // LD, LDG
constexpr std::array<unsigned, 5> kAtomics{0x18a, 0x18b, 0x1a3, 0x1a8, 0x1a9};        // ATOM and ATOMG, but not RED
constexpr std::array<unsigned, 11> kUnseen{0x160, 0x161, 0x163, 0x164, 0x166, 0x167,  // TEX, TLD4, TLD
                                           0x199, 0x19d, 0x1b4, 0x1b5, 0x1b6};        // SULD, SUST, UTMA

void add_traits(std::string_view code, unsigned architecture, events::CodeTraits& traits) {
  const unsigned strong_on_whole_gpu = architecture < 80 ? 0xa : 0x7;
  std::array<std::uint64_t, 2> instruction{};
  for (; code.size() >= sizeof instruction; code.remove_prefix(sizeof instruction)) {
    std::memcpy(instruction.data(), code.data(), sizeof instruction);
    const auto is_among = [opcode = instruction[0] & 0x1ffU](const auto& opcodes) {
      return std::ranges::find(opcodes, opcode) != opcodes.end();
    };
    traits.has_polling_loads |= is_among(kLoads) && (instruction[1] >> 13U & 0xfU) >= strong_on_whole_gpu;
    traits.has_fetching_atomics |= is_among(kAtomics);
    traits.has_unseen_accesses |= is_among(kUnseen);
  }
}

std::string_view part_of(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  return offset <= file.size() ? file.substr(offset, size) : "";
}

struct Section {
  std::string_view name, bytes;
};

std::vector<Section> sections_of(std::string_view file, const Elf64_Ehdr& header) {
  std::vector<Elf64_Shdr> headers(header.e_shnum);
  const std::string_view table = part_of(file, header.e_shoff, headers.size() * sizeof(Elf64_Shdr));
  if (header.e_shstrndx >= headers.size() || table.size() != headers.size() * sizeof(Elf64_Shdr)) return {};
  std::memcpy(headers.data(), table.data(), table.size());
  const std::string_view names =
      part_of(file, headers[header.e_shstrndx].sh_offset, headers[header.e_shstrndx].sh_size);
  std::vector<Section> sections;
  for (const Elf64_Shdr& section : headers) {
    const std::string_view name = part_of(names, section.sh_name, names.size());
    sections.push_back({name.substr(0, name.find('\0')), part_of(file, section.sh_offset, section.sh_size)});
  }
  return sections;
}

}  // namespace

ModuleCode::ModuleCode(std::string_view cubin) {
  constexpr std::string_view kCode = ".text.", kArguments = ".nv.constant0.";
  Elf64_Ehdr header{};
  if (cubin.size() < sizeof header || !cubin.starts_with(ELFMAG)) return;
  std::memcpy(&header, cubin.data(), sizeof header);
  const unsigned architecture = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U) & 0xffU;
  const std::vector<Section> sections = sections_of(cubin, header);
  if (sections.empty() || architecture < kOldestArchitecture || architecture > kNewestArchitecture) return;

  of_functions_ = {};
  std::unordered_set<std::string_view> kernels;
  for (const Section& section : sections) {
    if (section.name.starts_with(kArguments)) kernels.insert(section.name.substr(kArguments.size()));
  }
  for (const Section& section : sections) {
    if (!section.name.starts_with(kCode)) continue;
    const std::string_view name = section.name.substr(kCode.size());
    if (!kernels.contains(name)) function_bytes_ += section.bytes.size();
    events::CodeTraits traits;
    add_traits(section.bytes, architecture, kernels.contains(name) ? traits : of_functions_);
    if (traits != events::CodeTraits{}) of_kernels_.emplace(name, traits);
  }
}

events::CodeTraits ModuleCode::traits_of(const std::string& kernel) const {
  const auto found = of_kernels_.find(kernel);
  const events::CodeTraits own = found != of_kernels_.end() ? found->second : events::CodeTraits{};
  return {own.has_polling_loads || of_functions_.has_polling_loads,
          own.has_fetching_atomics || of_functions_.has_fetching_atomics,
          own.has_unseen_accesses || of_functions_.has_unseen_accesses};
}

}  // namespace graphlint::recorder::footprints
