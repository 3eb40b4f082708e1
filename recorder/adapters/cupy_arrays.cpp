#include "recorder/adapters/cupy_arrays.h"

#include <cstring>

#include "recorder/core/process_state.h"
#include "recorder/driver/item_types.h"
#include "recorder/driver/kernels.h"
#include "recorder/driver/layouts.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder::cupy {
namespace {

// A CArray is its address, its count, its sizes and its strides in bytes.
void announce_array(std::string_view item, std::string_view bytes) {
  std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t));
  if (words.size() < 2) return;
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint64_t));
  const ItemType type = item_type_of(item);
  events::LayoutDefined layout{std::string(type.name), type.bytes};
  const std::size_t dimensions = words.size() / 2 - 1;
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
    const std::uint64_t stride = words[2 + dimensions + dimension];
    if (stride > INT64_MAX || stride % type.bytes != 0) return;
    layout.sizes.push_back(words[2 + dimension]);
    layout.strides.push_back(stride / type.bytes);
  }
  if (type.name != kUntyped.name) listeners::on_tensor({words[0], layout_id(layout)});
}

const KernelLayout& kernel_of(const events::Operation& operation) {
  const std::lock_guard lock(recorder_mutex());
  return locked::layout_of(operation.kernel);
}

}  // namespace

void announce_arrays(const events::Operation& operation) {
  constexpr std::string_view kArray = "CArray<";
  if (operation.kind != events::NodeKind::kKernel) return;
  const KernelLayout& kernel = kernel_of(operation);
  for (std::size_t index = 0; index < kernel.declarations.size(); ++index) {
    std::string_view type = kernel.declarations[index].type;
    const auto [offset, size] = kernel.parameters[index];
    const std::size_t at = type.find(kArray);
    if (at == std::string_view::npos || !type.ends_with('>') || offset + size > operation.parameters.size()) continue;
    type.remove_prefix(at + kArray.size());
    announce_array(type.substr(0, type.find(',')), std::string_view(operation.parameters).substr(offset, size));
  }
}

}  // namespace graphlint::recorder::cupy
