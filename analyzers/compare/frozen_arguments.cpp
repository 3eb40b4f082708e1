#include "analyzers/compare/frozen_arguments.h"

#include <algorithm>
#include <cmath>

namespace graphlint::analyzers {

const Scalar* counterpart_in(const RunLog::Site& site, const Scalar& scalar) {
  const auto found =
      std::ranges::find_if(site.scalars, [&scalar](const Scalar& one) { return one.is_same_argument(scalar); });
  return found != site.scalars.end() ? &*found : nullptr;
}

bool is_padded(RunPair pair, const ValuePairs& values) {
  return std::ranges::any_of(values, [pair](const auto& both) {
    return pair.run.value(both.first).form->layout->count() > pair.reference.value(both.second).form->layout->count();
  });
}

std::optional<Frozen> find_frozen(RunPair pair, RunLog::Index item, RunLog::Index reference_item,
                                  const ValuePairs& values) {
  const RunLog::Site &mine = pair.run.site(item), &theirs = pair.reference.site(reference_item);
  std::optional<Frozen> bound;
  for (const Scalar& scalar : mine.scalars) {
    const Scalar* other = counterpart_in(theirs, scalar);
    if (other == nullptr || other->bits == scalar.bits) continue;
    if (scalar.is_real || other->is_real || scalar.integer() < other->integer())
      return Frozen{Frozen::Kind::kScalar, scalar};
    if (!bound && !is_padded(pair, values))
      bound = {.kind = Frozen::Kind::kScalar, .scalar = scalar, .can_be_bound = true};
  }
  if (!mine.is_operator && (mine.grid.x < theirs.grid.x || mine.grid.y < theirs.grid.y || mine.grid.z < theirs.grid.z))
    return Frozen{Frozen::Kind::kGrid};
  for (const auto& [value, other] : values) {
    const bool is_smaller =
        pair.run.value(value).form->layout->count() < pair.reference.value(other).form->layout->count();
    if (mine.is_operator && is_smaller) return Frozen{Frozen::Kind::kShape, {}, value, other};
  }
  return bound;
}

std::optional<Frozen> find_scaling(RunPair pair, RunLog::Index output, RunLog::Index reference_output) {
  constexpr double kLeastChange = 0.01, kTolerance = 0.2;
  const std::optional<double> factor = factor_between(pair, output, reference_output);
  if (!factor) return std::nullopt;
  const RunLog::Site& theirs = pair.reference.site(pair.reference.value(reference_output).item);
  for (const Scalar& scalar : pair.run.site(pair.run.value(output).item).scalars) {
    const Scalar* other = counterpart_in(theirs, scalar);
    const double change =
        other != nullptr && scalar.is_real && other->is_real ? std::abs(std::log(other->real() / scalar.real())) : 0;
    if (change >= kLeastChange && std::abs(std::abs(std::log(*factor)) - change) < kTolerance * change)
      return Frozen{Frozen::Kind::kScalar, scalar};
  }
  return std::nullopt;
}

bool has_frozen_offset(RunPair pair, RunLog::Index value, RunLog::Index reference_value) {
  const RunLog::Value &mine = pair.run.value(value), &theirs = pair.reference.value(reference_value);
  const model::Frame* made = model::Call{.stack = mine.form->buffer_made}.location();
  const model::Frame* also_made = model::Call{.stack = theirs.form->buffer_made}.location();
  return mine.offset != theirs.offset && mine.form->buffer_size == theirs.form->buffer_size && made != nullptr &&
         also_made != nullptr && made->line == also_made->line && made->function == also_made->function;
}

}  // namespace graphlint::analyzers
