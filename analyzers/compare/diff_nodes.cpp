#include "analyzers/compare/diff_nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstring>
#include <map>
#include <optional>

#include "analyzers/compare/diff_operators.h"
#include "analyzers/describe.h"
#include "analyzers/identity.h"
#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

using model::Action;
using model::NodeKind;
using model::Parameter;
using model::Use;

constexpr std::size_t kWord = sizeof(model::Address);

// `key` decides whether two values are equal, and `text` is for the reader.
struct Value {
  std::string key, text;
};

Value plain(const std::string& text) { return {text, text}; }

// A recording that did not follow the framework's operators has no names for its weights.
enum class WeightNames : bool { kIgnore, kCompare };

bool knows_framework(const Action& action) {
  return action.scope != nullptr && (action.scope->op != nullptr || action.scope->model != nullptr);
}

bool is_operand(const Use& use) { return use.certainty == model::Certainty::kOperand; }

// Empty if it is not known.
std::string shape_of(const Use& use) {
  const model::Layout* layout = use.layout == nullptr && is_operand(use) ? use.allocation->layout : use.layout;
  return layout != nullptr ? layout->text() : "";
}

// A buffer is known by where it was allocated, its name, its size, and the offset into it.
Value buffer_of(const Use& use, WeightNames weight_names = WeightNames::kCompare) {
  if (!use.allocation) return plain("memory of unknown origin");
  const model::Allocation& buffer = *use.allocation;
  if (buffer.is_pageable()) return plain(describe(buffer));
  const std::uint64_t offset = use.region.address - buffer.begin;
  const bool has_name = !buffer.is_weight || weight_names == WeightNames::kCompare;
  return {fmt::format("{}|{}|{}|{}", buffer.made.stack != nullptr ? place_key(buffer.made) : "",
                      has_name ? buffer.name : "", buffer.size, offset),
          describe(buffer) + (offset != 0 ? fmt::format(", at byte {}", offset) : "")};
}

std::uint64_t bits_at(const Action& action, std::size_t offset, std::size_t size) {
  std::uint64_t bits = 0;
  if (offset + size <= action.arguments.size())
    std::memcpy(&bits, action.arguments.data() + offset, std::min(size, kWord));
  return bits;
}

bool looks_like_an_address(std::uint64_t bits) { return bits >> 32 != 0 && bits >> 48 == 0; }

// An enum looks like any other named type, but a struct as small as one seldom has padding. One of one byte is
// usually empty, and so all padding.
bool is_scalar(const Parameter& parameter) {
  if (!std::has_single_bit(parameter.size) || parameter.size > kWord) return false;
  if (parameter.kind == Parameter::Kind::kUndeclared || parameter.kind == Parameter::Kind::kPointer) return true;
  const bool is_declared_number = parameter.kind == Parameter::Kind::kNoAddresses && !parameter.name.empty() &&
                                  !model::contains_any(parameter.type, {"*", "<"});
  if (is_declared_number) return true;
  if (parameter.kind != Parameter::Kind::kValue || model::contains_any(parameter.type, {"<", "{"})) return false;
  return parameter.size == 2 || parameter.size == 4 ||
         model::is_any(parameter.type, {"bool", "char", "signed char", "unsigned char", "long", "unsigned long",
                                        "long long", "unsigned long long", "double"});
}

std::string scalar_text(const Parameter& parameter, std::uint64_t bits) {
  if (model::is_any(parameter.type, {"float", "f32"}))
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (model::is_any(parameter.type, {"double", "f64"})) return fmt::format("{}", std::bit_cast<double>(bits));
  if (model::is_any(parameter.type, {"int", "i32"})) return std::to_string(static_cast<std::int32_t>(bits));
  if (model::is_any(parameter.type, {"long", "long long", "i64"}))
    return std::to_string(static_cast<std::int64_t>(bits));
  if (model::is_any(parameter.type, {"bool", "i1"})) return bits != 0 ? "true" : "false";
  return std::to_string(bits);
}

bool is_transfer(NodeKind kind) { return kind == NodeKind::kCopy || kind == NodeKind::kMemset; }

bool is_padding(const Use& use) { return use.certainty == model::Certainty::kPadding; }

// A kernel's action, with its uses by their offsets.
struct Arguments {
  explicit Arguments(const Action& of) : action(of) {
    for (const Use& use : action.uses) uses.emplace(use.offset, &use);
  }

  [[nodiscard]] const Use* use_at(std::size_t offset) const {
    const auto found = uses.find(offset);
    return found != uses.end() ? found->second : nullptr;
  }

  // Empty unless its operator or its compiler has named it.
  [[nodiscard]] std::string name_at(std::uint32_t offset) const {
    const Use* use = use_at(offset);
    if (use != nullptr && is_operand(*use) && use->layout == nullptr) return "result";  // the operator allocated it
    return std::string(argument_name(
        action.worker(), use != nullptr ? model::Touch(*use) : model::Touch{.region = {}, .offset = offset}));
  }

  const Action& action;
  std::map<std::size_t, const Use*> uses;
};

Value scalar_of(const Arguments& arguments, const Parameter& parameter) {
  if (const Use* use = arguments.use_at(parameter.offset)) return buffer_of(*use);
  const std::uint64_t bits = bits_at(arguments.action, parameter.offset, parameter.size);
  if (parameter.kind == Parameter::Kind::kPointer) return plain(bits == 0 ? "null" : "memory of unknown origin");
  if (parameter.kind == Parameter::Kind::kUndeclared && looks_like_an_address(bits))
    return plain("memory of unknown origin");
  return {std::to_string(bits), scalar_text(parameter, bits)};
}

class Changes {
 public:
  explicit Changes(Comparison comparison) : comparison_(comparison) {}

  std::vector<Change> between(const model::Node& first, const model::Node& second) && {
    const Action &before = *first.action, &after = *second.action;
    if (before.kind != after.kind) {
      note("kind", plain(describe(first.worker())), plain(describe(second.worker())));
      return std::move(changes_);
    }
    changes_ = operator_changes(before, after);
    if (knows_framework(before) != knows_framework(after)) weight_names_ = WeightNames::kIgnore;
    if (before.kernel != nullptr && after.kernel != nullptr) compare_kernels(before, after);
    if (has_comparable_regions(before.kind)) compare_regions(before, after);
    if (before.kind == NodeKind::kMemset) note("value", before.value, after.value);
    if (before.kind == NodeKind::kAllocation && before.allocation && after.allocation)
      note("bytes", before.allocation->size, after.allocation->size);
    if (before.kind == NodeKind::kConditional) {
      note("conditional type", conditional_of(before), conditional_of(after));
      note("bodies", first.graphs.size(), second.graphs.size());
    }
    note("state", plain(first.enabled ? "enabled" : "disabled"), plain(second.enabled ? "enabled" : "disabled"));
    return std::move(changes_);
  }

 private:
  static Value conditional_of(const Action& action) { return plain(std::string(conditional_name(action))); }

  void note(std::string what, const Value& before, const Value& after) {
    if (before.key == after.key) return;
    // A kernel may be given one tensor, or one of its operator's numbers, more than once.
    Change change{std::move(what), before.text, after.text};
    if (std::ranges::find(changes_, change) == changes_.end()) changes_.push_back(std::move(change));
  }

  void note(std::string what, std::uint64_t before, std::uint64_t after) {
    note(std::move(what), plain(std::to_string(before)), plain(std::to_string(after)));
  }

  void compare_kernels(const Action& before, const Action& after) {
    const model::Kernel &one = *before.kernel, &other = *after.kernel;
    const bool needs_full_names = name_of(one) == name_of(other);
    note("kernel", {one.full_name, needs_full_names ? one.full_name : name_of(one)},
         {other.full_name, needs_full_names ? other.full_name : name_of(other)});
    const std::string old_shape = launch_shape(before), new_shape = launch_shape(after);
    if (!old_shape.empty() && !new_shape.empty()) note("launch shape", plain(old_shape), plain(new_shape));
    // Another kernel's arguments mean other things.
    if (!comparison_.knows_arguments || one.full_name != other.full_name) return;
    const Arguments ones(before), others(after);
    for (std::size_t at = 0; at < std::min(one.parameters.size(), other.parameters.size()); ++at) {
      const Parameter& parameter = one.parameters[at];
      const std::string position = fmt::format("argument {}", at + 1);
      if (!is_scalar(parameter) || !is_scalar(other.parameters[at])) {
        compare_struct(parameter.name.empty() ? position : parameter.name, parameter, ones, others);
        continue;
      }
      const std::string name = name_or(position, ones.name_at(parameter.offset));
      const Use *old_use = ones.use_at(parameter.offset), *new_use = others.use_at(other.parameters[at].offset);
      if (old_use != nullptr && new_use != nullptr) {
        compare_buffers(name, *old_use, *new_use);
      } else {
        note(name, scalar_of(ones, parameter), scalar_of(others, other.parameters[at]));
      }
    }
  }

  static std::string name_or(const std::string& position, const std::string& name) {
    return name.empty() ? position : name;
  }

  void compare_buffers(const std::string& name, const Use& before, const Use& after) {
    const Value one = buffer_of(before, weight_names_), other = buffer_of(after, weight_names_);
    const bool is_renamed = before.allocation && after.allocation && before.allocation->name != after.allocation->name;
    const std::string old_shape = shape_of(before), new_shape = shape_of(after);
    // A new shape says more than the new buffer that comes with it.
    if (!is_renamed && !old_shape.empty() && !new_shape.empty() && old_shape != new_shape) {
      note(name, plain(old_shape), plain(new_shape));
    } else {
      note(name, one, other);
    }
  }

  void compare_struct(const std::string& name, const Parameter& parameter, const Arguments& ones,
                      const Arguments& others) {
    constexpr std::size_t kField = 4;
    const Action &before = ones.action, &after = others.action;
    const std::size_t end =
        std::min<std::size_t>(std::size_t{parameter.offset} + parameter.size, before.arguments.size());
    for (std::size_t offset = parameter.offset; offset < end; offset += kField) {
      const auto field = [&] { return fmt::format("{}, byte {}", name, offset - parameter.offset); };
      const std::size_t word = offset - offset % kWord;
      const Use *one = ones.use_at(word), *other = others.use_at(word);
      if (one != nullptr && other != nullptr && word == offset && !is_padding(*one) && !is_padding(*other))
        compare_buffers(is_operand(*one) ? name_or(field(), ones.name_at(one->offset)) : field(), *one, *other);
      const bool is_address =
          looks_like_an_address(bits_at(before, word, kWord)) || looks_like_an_address(bits_at(after, word, kWord));
      if (comparison_.struct_bytes == StructBytes::kIgnore || is_address) continue;
      const auto bits_of = [&](const Action& action) {
        return plain(fmt::format("{:#x}", bits_at(action, offset, std::min(kField, end - offset))));
      };
      note(field(), bits_of(before), bits_of(after));
    }
  }

  // A kernel's buffers are compared as arguments, and a dump has regions only for transfers.
  [[nodiscard]] bool has_comparable_regions(NodeKind kind) const {
    if (kind == NodeKind::kKernel || kind == NodeKind::kAllocation || kind == NodeKind::kFree) return false;
    return is_transfer(kind) || comparison_.knows_arguments;
  }

  void compare_regions(const Action& before, const Action& after) {
    if (is_transfer(before.kind) && !before.uses.empty() && !after.uses.empty()) {
      const model::Region &one = before.uses.front().region, &other = after.uses.front().region;
      // A plain dump gives only the width of a row.
      const bool is_whole = one.address != 0 && other.address != 0;
      const auto extent = [is_whole](const model::Region& region) {
        return Value{is_whole ? fmt::format("{}x{}x{}", region.width, region.height, region.depth)
                              : std::to_string(region.width),
                     extent_of(region)};
      };
      note("size", extent(one), extent(other));
      if (is_whole && one.height > 1 && other.height > 1) note("pitch", one.pitch, other.pitch);
    }
    for (std::size_t at = 0; at < std::min(before.uses.size(), after.uses.size()); ++at) {
      const Use &one = before.uses[at], &other = after.uses[at];
      const char* name = !is_transfer(before.kind)                                 ? "buffer"
                         : one.region.direction == model::Region::Direction::kRead ? "source"
                                                                                   : "destination";
      if (comparison_.knows_arguments) {
        compare_buffers(name, one, other);
      } else if (const auto old_side = is_on_host(one), new_side = is_on_host(other); old_side && new_side) {
        note(name, plain(*old_side ? "host memory" : "device memory"),
             plain(*new_side ? "host memory" : "device memory"));
      }
    }
  }

  Comparison comparison_;
  WeightNames weight_names_ = WeightNames::kCompare;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> changes_between(const model::Node& before, const model::Node& after, Comparison comparison) {
  return Changes(comparison).between(before, after);
}

std::size_t content_hash(const model::Node& node, Comparison comparison) {
  const Action& action = *node.action;
  auto hash = static_cast<std::size_t>(action.kind);
  const auto add = [&hash](const std::string& text) { boost::hash_combine(hash, std::hash<std::string>()(text)); };
  if (action.kernel != nullptr) add(action.kernel->full_name + launch_shape(action));
  for (const Use& use : action.uses) {
    if (use.is_exact()) boost::hash_combine(hash, use.region.width);
    if (comparison.knows_arguments && use.certainty > model::Certainty::kWord) add(buffer_of(use).key);
  }
  if (action.kernel == nullptr || !comparison.knows_arguments) return hash;
  add(operator_key(action));
  const Arguments arguments(action);
  for (const Parameter& parameter : action.kernel->parameters) {
    if (is_scalar(parameter) && arguments.use_at(parameter.offset) == nullptr) add(scalar_of(arguments, parameter).key);
  }
  return hash;
}

std::optional<bool> is_on_host(const Use& use) {
  if (use.allocation) return use.allocation->is_host();
  if (use.region.space == model::Region::Space::kUnified) return std::nullopt;
  return use.region.space == model::Region::Space::kHost;
}

}  // namespace graphlint::analyzers
