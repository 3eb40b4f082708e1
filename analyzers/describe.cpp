#include "analyzers/describe.h"

#include <fmt/core.h>

#include <cmath>

#include <array>

#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

using model::MemoryKind;
using model::NodeKind;

std::string_view memory_word(const model::Allocation& allocation) {
  switch (allocation.kind) {
    case MemoryKind::kManaged:
      return " of managed memory";
    case MemoryKind::kReservation:
      return " of virtual memory";
    case MemoryKind::kImported:
      return " of imported memory";
    default:
      return allocation.is_host() ? " of pinned memory" : "";
  }
}

std::string dimensions(const events::Dim3& size) {
  if (size.z != 1) return fmt::format("({},{},{})", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("({},{})", size.x, size.y) : std::to_string(size.x);
}

}  // namespace

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 7> kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  while (unit + 1 < kUnits.size() && (bytes >> (10 * (unit + 1))) != 0) ++unit;
  const std::uint64_t scale = std::uint64_t{1} << (10 * unit);
  if (unit == 0) return count_of(bytes, "byte");
  if (bytes % scale == 0) return fmt::format("{} {}", bytes / scale, kUnits.at(unit));
  return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(scale), kUnits.at(unit));
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with('y'))
    return fmt::format("{} {}{}", count, noun.ends_with("ay") ? noun : noun.substr(0, noun.size() - 1),
                       noun.ends_with("ay") ? "s" : "ies");
  return fmt::format("{} {}{}", count, noun, noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s");
}

std::string times(std::uint64_t count) { return count == 1 ? "once" : fmt::format("{} times", count); }

std::string percent(double share) {
  const int decimals = share >= 0.01 || share <= 0 ? 0 : static_cast<int>(std::ceil(-std::log10(100 * share)));
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string where(const model::Frame& frame) {
  if (frame.line == 0) {
    return frame.function.empty() ? fmt::format("{}+{:#x}", frame.module, frame.offset)
                                  : fmt::format("{} in {}", frame.function, frame.module);
  }
  return fmt::format("{}:{}", std::string_view(frame.file).substr(frame.file.rfind('/') + 1), frame.line);
}

std::string where(const model::Call& call) {
  const model::Frame* frame = call.location();
  return frame != nullptr ? where(*frame) : "an unknown place";
}

std::string_view name_of(NodeKind kind) {
  constexpr std::array<std::string_view, 14> kNames{"kernel",           "copy",           "memset",     "host function",
                                                    "child graph",      "empty",          "event wait", "event record",
                                                    "semaphore signal", "semaphore wait", "allocation", "free",
                                                    "memory operation", "conditional"};
  const auto index = static_cast<std::size_t>(kind);
  return index < kNames.size() ? kNames.at(index) : "unknown";
}

std::string name_of(const model::GraphInfo& graph) {
  return graph.name.empty() ? fmt::format("graph {}", graph.number)
                            : fmt::format("graph {} ({})", graph.number, graph.name);
}

std::string name_of(const model::Kernel& kernel) {
  constexpr std::size_t kShort = 64;
  std::string_view signature = kernel.full_name;
  if (signature.starts_with("void ")) signature.remove_prefix(5);
  if (signature.size() <= kShort) return std::string(signature);
  const std::string name =
      kernel.short_name.size() <= kShort ? kernel.short_name : kernel.short_name.substr(0, kShort) + "...";
  const std::string_view argument = std::string_view(kernel.operation).substr(0, kShort);
  return argument.empty() ? name : fmt::format("{}<{}>", name, argument);
}

std::string_view place_in_model(const model::Scope* scope) {
  if (scope == nullptr) return "";
  for (const std::string* place : {scope->module, scope->range, scope->model}) {
    if (place != nullptr) return *place;
  }
  return "";
}

std::string describe(const model::Scope* scope) {
  const std::string_view place = place_in_model(scope);
  if (operator_in(scope) == nullptr) return std::string(place);
  return place.empty() ? scope->op->name : fmt::format("{} in {}", scope->op->name, place);
}

std::string describe(const model::Worker& worker) {
  const std::string_view place = place_in_model(worker.scope);
  return place.empty() ? name_of(worker) : fmt::format("{} in {}", name_of(worker), place);
}

std::string_view argument_name(const model::Worker& worker, const model::Touch& touch) {
  const model::Operator* op = operator_in(worker.scope);
  if (op != nullptr && touch.argument < op->arguments.size()) return op->arguments[touch.argument].name;
  const model::Parameter* parameter = worker.kernel != nullptr ? worker.kernel->parameter_at(touch.offset) : nullptr;
  return parameter != nullptr ? std::string_view(parameter->name) : "";
}

std::string name_of(const model::Worker& worker) {
  if (const model::Operator* op = operator_in(worker.scope)) return op->name;
  if (worker.kernel != nullptr) return name_of(*worker.kernel);
  if (worker.launched_graph != 0) return fmt::format("a launch of graph {}", worker.launched_graph);
  const std::string_view kind = name_of(worker.kind);
  const bool is_adjective =
      worker.kind == NodeKind::kEmpty || worker.kind == NodeKind::kConditional || worker.kind == NodeKind::kUnknown;
  return fmt::format("{} {}{}", model::contains("aeiou", kind.substr(0, 1)) ? "an" : "a", kind,
                     is_adjective ? " node" : "");
}

std::string describe(const model::Allocation& allocation) {
  const std::string name = allocation.name.empty() ? "" : fmt::format("\"{}\", ", allocation.name);
  if (allocation.kind == MemoryKind::kStack) return "a local variable";
  if (allocation.kind == MemoryKind::kHeap) return "ordinary host memory";
  if (allocation.kind == MemoryKind::kGlobal)
    return fmt::format("{}a device variable of {}", name, format_bytes(allocation.size));
  const std::string_view verb = allocation.kind == MemoryKind::kRegistered    ? "registered"
                                : allocation.kind == MemoryKind::kReservation ? "reserved"
                                                                              : "allocated";
  const std::string place =
      allocation.made.stack != nullptr ? fmt::format(" {} at {}", verb, where(allocation.made)) : "";
  const std::string bytes = fmt::format("{}{}", format_bytes(allocation.size), memory_word(allocation));
  if (allocation.layout == nullptr) return name + bytes + place;
  return allocation.name.empty()
             ? fmt::format("{} ({}){}", bytes, allocation.layout->text(), place)
             : fmt::format("{} ({}), {}{}", allocation.name, allocation.layout->text(), bytes, place);
}

std::string origin_of(const model::Node& node) {
  const model::Action& action = *node.action;
  using Origin = model::Action::Origin;
  const std::string_view how = action.origin == Origin::kSet        ? "set"
                               : action.origin == Origin::kCaptured ? "captured"
                                                                    : "added";
  return fmt::format("{} at {}", how, where(action.call));
}

std::string describe(const model::Node& node) {
  const std::string what = describe(node.worker());
  return node.action->call.stack != nullptr ? fmt::format("{}, {}", what, origin_of(node)) : what;
}

std::string_view verb_of(const model::Touch& touch) {
  switch (touch.access) {
    case model::Access::kRead:
      return "reads";
    case model::Access::kMayWrite:
      return "may write";
    case model::Access::kWrite:
      return "writes";
    default:
      return "uses";
  }
}

std::string describe_operand(const model::Worker& worker, const model::Touch& touch) {
  if (const std::string_view name = argument_name(worker, touch); !name.empty())
    return fmt::format("{} it as `{}{}`", verb_of(touch), name,
                       touch.layout != nullptr ? ": " + touch.layout->text() : "");
  const model::Parameter* parameter = worker.kernel != nullptr ? worker.kernel->parameter_at(touch.offset) : nullptr;
  if (parameter == nullptr || operator_in(worker.scope) != nullptr) return fmt::format("{} it", verb_of(touch));
  const auto number = parameter - worker.kernel->parameters.data() + 1;
  if (parameter->size == sizeof(model::Address))
    return fmt::format("{} it through argument {}", verb_of(touch), number);
  return fmt::format("{} it through argument {}, at byte {}", verb_of(touch), number, touch.offset - parameter->offset);
}

std::string kernel_of_operator(const model::Worker& worker) {
  return operator_in(worker.scope) != nullptr && worker.kernel != nullptr
             ? fmt::format(" (kernel {})", name_of(*worker.kernel))
             : "";
}

std::string describe_access(const model::Worker& worker, const model::Touch& touch) {
  return describe_operand(worker, touch) + kernel_of_operator(worker);
}

std::string launch_shape(const model::Action& action) {
  if (action.kernel == nullptr || action.grid.x == 0) return {};
  return fmt::format("<<<{}, {}{}>>>", dimensions(action.grid), dimensions(action.block),
                     action.shared_bytes != 0 ? fmt::format(", {}", action.shared_bytes) : "");
}

std::string extent_of(const model::Region& region) {
  std::string extent = format_bytes(region.width);
  if (region.height > 1) extent += fmt::format(" x {} rows", region.height);
  if (region.depth > 1) extent += fmt::format(" x {} slices", region.depth);
  return extent;
}

std::string_view conditional_name(const model::Action& action) {
  switch (static_cast<events::ConditionalKind>(action.value)) {
    case events::ConditionalKind::kWhile:
      return "while";
    case events::ConditionalKind::kSwitch:
      return "switch";
    default:
      return "if";
  }
}

}  // namespace graphlint::analyzers
