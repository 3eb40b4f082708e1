#include "analyzers/conflict_level.h"

#include <algorithm>

namespace graphlint::analyzers {
namespace {

bool surely_meet(const model::Touch& one, const model::Touch& other) {
  return one.covers_region() && other.covers_region() && model::overlap(one, other);
}

bool is_copy_or_memset(const model::Touch& touch) {
  return touch.is_exact() && touch.certainty < model::Certainty::kOperand;
}

}  // namespace

Level level_of_conflict(const model::Touch& one, const model::Touch& other, Parallelism parallelism) {
  using model::Access;
  if (one.is_doubtful() || other.is_doubtful() || !(one.may_write() || other.may_write()) || !surely_meet(one, other))
    return Level::kNote;
  if (one.is_exact() && other.is_exact()) return Level::kError;
  if (is_copy_or_memset(one) || is_copy_or_memset(other)) return Level::kWarning;

  const auto is_either = [&](Access access) { return one.access == access || other.access == access; };
  const bool is_likely = parallelism == Parallelism::kWithinGraph
                             ? is_either(Access::kWrite) && (one.is_exact() || other.is_exact())
                             : is_either(Access::kWrite) || is_either(Access::kRead);
  return is_likely ? Level::kWarning : Level::kNote;
}

Level level_of_reuse(const model::Touch& one, const model::Touch& other, Parallelism parallelism) {
  const bool is_sure = std::min(one.certainty, other.certainty) >= model::Certainty::kArgument;
  return std::max(level_of_conflict(one, other, parallelism), is_sure ? Level::kWarning : Level::kNote);
}

std::string_view doubt_about(const model::Touch& one, const model::Touch& other) {
  if (!one.may_write() && !other.may_write()) return "this is fine if both only read it, which nothing declares";
  return surely_meet(one, other) ? "" : "this is fine if the two work on different parts of it";
}

std::optional<Level> level_from_words(const model::Worker& worker, const model::Touch& touch) {
  const model::Parameter* parameter = worker.kernel != nullptr ? worker.kernel->parameter_at(touch.offset) : nullptr;
  const bool is_informed = touch.certainty >= model::Certainty::kOperand ||
                           touch.certainty == model::Certainty::kEndPointer ||
                           (parameter != nullptr && parameter->is_certainly_used);
  return is_informed ? std::optional(Level::kNote) : std::nullopt;
}

}  // namespace graphlint::analyzers
