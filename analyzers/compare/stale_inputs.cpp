#include "analyzers/compare/stale_inputs.h"

#include <algorithm>

namespace graphlint::analyzers {

bool StaleInputs::is_stale(Index index, Index other) {
  return has_frozen_offset(pair_, index, other) ||
         (is_left_behind(index) && (was_renewed(index, other) || find_other_buffer(index, other) != kNone));
}

// Nothing has written it since the launch before, or since the capture.
bool StaleInputs::is_left_behind(Index index) const {
  const RunLog::Value& value = run_.value(index);
  const Index writer = run_.last_writer(index), launch = run_.item(value.item).launch;
  if (writer == kNone) return true;
  if (run_.item(writer).launch == launch) return false;
  return launch != 0 ? writer < run_.launches()[launch - 1].begin
                     : run_.site(writer).worker.call.serial < run_.site(value.item).worker.call.serial;
}

// The reference has written its own since the step before.
bool StaleInputs::was_renewed(Index index, Index other) const {
  const Index launch = run_.item(run_.value(index).item).launch, writer = reference_.last_writer(other);
  return launch != 0 && writer != kNone && !alignment_.of_launches[launch - 1].is_empty() &&
         writer >= alignment_.of_launches[launch - 1].end;
}

// The latest output elsewhere that equals what the reference wrote there.
RunLog::Index StaleInputs::find_other_buffer(Index index, Index other) {
  constexpr Index kMostLookedAt = 1 << 16;
  const RunLog::Value &stale = run_.value(index), &wanted = reference_.value(other);
  if (wanted.source_count == 0 || searches_left_ == 0) return kNone;
  --searches_left_;
  const Index written = reference_.source(wanted, 0);
  for (Index value = index; value-- > index - std::min(index, kMostLookedAt);) {
    const RunLog::Value& candidate = run_.value(value);
    const bool is_other_node =
        run_.is_node(candidate.item) && alignment_.of_run[candidate.item] != reference_.value(written).item;
    if (!candidate.form->is_output() || is_other_node ||
        (stale.address >= candidate.address && stale.address < candidate.address + candidate.form->layout->span()) ||
        candidate.form->layout->count() < reference_.value(written).form->layout->count())
      continue;
    if (const auto distance = distance_between(pair_, value, written); distance && distance->error == 0) return value;
  }
  return kNone;
}

bool StaleInputs::has_other_writer(Index index, Index other) const {
  const Index mine = run_.last_writer(index), theirs = reference_.last_writer(other);
  return run_.is_node(run_.value(index).item) &&
         ((run_.is_node(mine) && alignment_.of_run[mine] == kNone) ||
          (was_renewed(index, other) && alignment_.of_reference[theirs] == kNone));
}

// The reference wrote it at a place in its buffer at which the node does not.
std::optional<Frozen> StaleInputs::find_misplaced_write(Index reference_input) const {
  const RunLog::Value& wanted = reference_.value(reference_input);
  ValuePairs values;
  for (std::size_t number = 0; number < wanted.source_count; ++number) {
    const Index written = reference_.source(wanted, number), there = reference_.value(written).item;
    if (!run_.is_node(alignment_.of_reference[there])) continue;
    pair_values(pair_, alignment_.of_reference[there], there, values);
    for (const auto& [mine, theirs] : values) {
      if (theirs == written && has_frozen_offset(pair_, mine, theirs))
        return Frozen{Frozen::Kind::kOffset, {}, mine, theirs};
    }
  }
  return std::nullopt;
}

void StaleInputs::explain(Divergence& found) {
  searches_left_ = 1;
  if (has_frozen_offset(pair_, found.input, found.reference_input)) {
    found.frozen = {Frozen::Kind::kOffset, {}, found.input, found.reference_input};
  } else if (const auto misplaced = find_misplaced_write(found.reference_input); misplaced && !found.frozen) {
    found.frozen = misplaced;
  } else if (is_left_behind(found.input)) {
    found.other_buffer = find_other_buffer(found.input, found.reference_input);
  } else if (run_.is_node(run_.last_writer(found.input)) && was_renewed(found.input, found.reference_input)) {
    // State that the graph itself updates, and that the host has replaced.
    const Index other = find_other_buffer(found.input, found.reference_input);
    const Index meant = alignment_.of_reference[reference_.last_writer(found.reference_input)];
    if (other != kNone && run_.value(other).item == meant && !run_.is_node(meant)) found.other_buffer = other;
  }
}

}  // namespace graphlint::analyzers
