#include "analyzers/compare/divergence.h"

#include <algorithm>
#include <unordered_set>

#include "analyzers/compare/inner_padding.h"
#include "analyzers/compare/stale_inputs.h"

namespace graphlint::analyzers {
namespace {

class RunComparer {
 public:
  using Index = RunLog::Index;
  using Transfer = RunLog::Site::Transfer;
  static constexpr Index kNone = RunLog::kNone;

  RunComparer(RunPair pair, const RunAlignment& alignment)
      : pair_(pair),
        run_(pair.run),
        reference_(pair.reference),
        alignment_(alignment),
        states_(run_.value_count()),
        is_nodes_line_(run_.names().size()),
        has_lone_launches_(std::ranges::any_of(alignment.of_launches, &RunAlignment::Stretch::is_lone)) {
    for (Index item = 0; item < run_.size(); ++item) {
      if (run_.is_node(item)) is_nodes_line_[run_.site(item).where] = true;
    }
    for (Index value = 0; value < reference_.value_count(); ++value) {
      if (reference_.site(reference_.value(value).item).transfer == Transfer::kUpload &&
          reference_.value(value).form->is_output())
        uploads_.insert(reference_.digest(value));
    }
  }

  RunComparison compare() {
    for (Index item = 0; item < run_.size() && !is_confirmed_ && !result_.ends_there; ++item) {
      result_.errors.push_back(0);
      compare_item(item);
    }
    if (result_.divergence) {
      result_.divergence->seems_harmless = !is_confirmed_ && has_read_equal_floats_ && result_.parted_at == kNone;
      measure_rest_of_launch();
    }
    return std::move(result_);
  }

 private:
  // An error is a jump if it is this many times the noise that went in. Less will do where there is a reason for one.
  static constexpr double kJump = 30, kJumpWithReason = 8, kJumpWithWrongInput = 3;
  static constexpr double kFinest = 100;  // how far below the usual rounding a difference can still be told from it
  static constexpr double kUnseenRoundings = 5;  // that work may add up to while its results cannot be compared
  static constexpr float kDrowned = 0.25;        // noise that would hide any fault

  // What is known about an output's difference from the reference.
  struct State {
    float noise = 0;
    Index origin = kNone;  // among origins_
    Index maker = kNone;   // the item that computed it, behind any copies of the run's own
    Index lone = kNone;    // the last node of a lone launch that it comes from, if nothing was compared since
    Excuse excuse = Excuse::kNone;
    bool was_seen_to_differ = false;
    bool has_inner_padding = false;
    bool has_unknown_upload = false;  // that the host padded, so that it could not be compared
  };

  // All that goes into an action.
  struct Inflow : State {
    double absolute_noise = 0;
    bool is_origin_certain = false;     // it comes through an input that the action reads whole
    bool has_unknown_input = false;     // that one of the runs did not read, or that has another shape there
    bool has_unknown_contents = false;  // in an output that it updates
    bool has_unknown_state = false;     // an unknown input that is no weight
    bool has_tipped = false;
    double inner_padding = 0;                             // of an input that has it
    std::vector<std::pair<std::uint64_t, float>> noises;  // of each input that has some, with its count of items
    std::optional<Divergence> suspect;
    std::optional<std::pair<Index, Index>> has_other_writer;  // an output whose old contents cannot be compared
  };

  static void merge(State& into, const State& more) {
    into.noise = std::max(into.noise, more.noise);
    into.origin = std::min(into.origin, more.origin);
    into.was_seen_to_differ |= more.was_seen_to_differ;
    into.has_unknown_upload |= more.has_unknown_upload;
    if (into.maker == kNone) into.maker = more.maker;
    if (into.lone == kNone || (more.lone != kNone && more.lone > into.lone)) into.lone = more.lone;
    if (into.excuse == Excuse::kNone) into.excuse = more.excuse;
  }

  [[nodiscard]] State state_before(Index index) const {
    const RunLog::Value& value = run_.value(index);
    State state;
    for (std::size_t number = 0; number < value.source_count; ++number)
      merge(state, states_[run_.source(value, number)]);
    return state;
  }

  [[nodiscard]] Index partner_of(Index value) const {
    const auto found = std::ranges::lower_bound(pairs_, value, {}, &ValuePairs::value_type::first);
    return found != pairs_.end() && found->first == value ? found->second : kNone;
  }

  // An input usually has the very rows of a recent output.
  std::optional<Distance> distance_after(Index value, Index other) {
    const std::pair rows{run_.value(value).rows, reference_.value(other).rows};
    auto& [known, distance] = recent_distances_.at(rows.first % recent_distances_.size());
    if (std::exchange(known, rows) != rows) distance = distance_between(pair_, value, other, Moment::kAfter);
    return distance;
  }

  // Once such a tensor is flattened, as for a product of matrices, its rows only seem to be the reference's.
  [[nodiscard]] bool has_inner_padding(Index index, Index other, const Inflow& inflow) const {
    const RunLog::Value& value = run_.value(index);
    if (other == kNone || value.form->layout->count() <= reference_.value(other).form->layout->count()) return false;
    if (shows_inner_padding(pair_, index, other)) return true;
    return value.form->is_output() ? padding_of(pair_, index, other) == inflow.inner_padding
                                   : value.source_count != 0 && states_[run_.source(value, 0)].has_inner_padding;
  }

  [[nodiscard]] bool is_in_lone_launch(Index item) const {
    return run_.is_node(item) && alignment_.of_launches[run_.item(item).launch].is_lone();
  }

  void count_as_compared(Index node) {
    ++result_.compared;
    if (std::exchange(counted_launch_, run_.item(node).launch) != run_.item(node).launch) ++result_.launches;
  }

  // What is read from a lone launch agrees, which is all that can be known of it.
  void confirm_lone(Index node) {
    if (node == kNone || run_.item(node).launch + 1 < result_.lone_judged) return;
    ++result_.compared;
    if (std::exchange(result_.lone_judged, run_.item(node).launch + 1) <= run_.item(node).launch) ++result_.launches;
  }

  void compare_item(Index item) {
    const Index there = alignment_.of_run[item];
    pairs_.clear();
    if (there != kNone) pair_values(pair_, item, there, pairs_);
    Inflow inflow;
    for (Index value = run_.first_value(item); value < run_.end_value(item); ++value) {
      if (const RunLog::Form& form = *run_.value(value).form; !form.is_output() || form.reads_old)
        take_input(value, inflow);
    }
    std::optional<Excuse> outcome;
    for (Index value = run_.first_value(item); value < run_.end_value(item) && !is_confirmed_; ++value) {
      if (!run_.value(value).form->is_output()) continue;
      const Index other = partner_of(value);
      const bool is_padded_inside = has_inner_padding(value, other, inflow);
      const std::optional<Distance> distance = other == kNone || is_padded_inside ? std::nullopt
                                               : run_.value(value).form->is_whole
                                                   ? distance_after(value, other)
                                                   : distance_between(pair_, value, other);
      states_[value] = distance ? judge_output(value, *distance, inflow) : pass_on(value, inflow, is_padded_inside);
      if (!distance) continue;
      if (run_.is_node(item) && states_[value].origin != kNone && result_.differing++ == 0)
        result_.first_differing = value;
      outcome = std::max(outcome.value_or(Excuse::kNone),
                         inflow.has_tipped || (states_[value].noise > kDrowned && distance->median > kDrowned)
                             ? Excuse::kRounding
                             : states_[value].excuse);
      result_.errors.back() = std::max(result_.errors.back(), static_cast<float>(distance->error));
      if (!run_.value(value).form->is_whole && distance_after(value, other)->error > distance->error)
        merge(states_[value], state_before(value));
    }
    if (!outcome || !run_.is_node(item)) return;
    if (*outcome == Excuse::kNone) return count_as_compared(item);
    ++result_.excused.at(
        static_cast<std::size_t>(*outcome == Excuse::kOtherInput ? parted_for_.value_or(*outcome) : *outcome));
  }

  // For the picture.
  void measure_rest_of_launch() {
    const Index last = static_cast<Index>(result_.errors.size()) - 1;
    for (Index item = last + 1; run_.is_node(last) && item < run_.launches()[run_.item(last).launch].end; ++item) {
      float& worst = result_.errors.emplace_back(0);
      if (alignment_.of_run[item] == kNone) continue;
      pair_values(pair_, item, alignment_.of_run[item], pairs_);
      for (const auto& [value, other] : pairs_) {
        if (run_.value(value).form->is_output())
          worst = std::max(worst, static_cast<float>(distance_between(pair_, value, other).value_or(Distance{}).error));
      }
    }
  }

  void take_input(Index index, Inflow& inflow) {
    const RunLog::Value& value = run_.value(index);
    const Index other = partner_of(index);
    const bool is_padded_inside = has_inner_padding(index, other, inflow);
    if (is_padded_inside) inflow.inner_padding = padding_of(pair_, index, other);
    const std::optional<Distance> distance = other == kNone || is_padded_inside ? std::nullopt
                                             : value.form->is_output()
                                                 ? distance_between(pair_, index, other, Moment::kBefore)
                                                 : distance_after(index, other);
    const bool is_download = run_.site(value.item).transfer == Transfer::kDownload;
    has_read_equal_floats_ |= result_.divergence && is_download && distance && value.form->layout->is_float() &&
                              distance->error <= rounding_of(*value.form->layout);
    if (distance && distance->error == 0) return confirm_lone(has_lone_launches_ ? state_before(index).lone : kNone);
    State state = state_before(index);
    const bool is_read_outside = !run_.is_node(value.item) && value.form->is_whole && !value.form->is_output();
    if (!distance) {
      if (is_download && is_read_outside && state.was_seen_to_differ && state.excuse == Excuse::kNone)
        notice(state.origin, index);
      if (value.form->is_output() && other != kNone && stale_.has_other_writer(index, other))
        inflow.has_other_writer = {index, other};
      (value.form->is_output() ? inflow.has_unknown_contents : inflow.has_unknown_input) = true;
      inflow.has_unknown_state |= !value.form->is_weight;
      if (is_padded_inside && state.excuse == Excuse::kOtherInput && is_uploaded(state) && run_.is_node(value.item) &&
          has_same_inputs_so_far(value.item)) {
        state.excuse = Excuse::kNone;
        state.has_unknown_upload = true;
      }
      return add_input(inflow, value, state);
    }
    const bool is_noise = distance->error <= std::max(rounding_of(*value.form->layout), kJump * state.noise);
    has_read_differences_ |= is_download;
    if (is_noise && state.origin == kNone) {
      if (distance->error < kDrowned) confirm_lone(state.lone);
      state.noise = static_cast<float>(distance->error);
      inflow.absolute_noise = std::max(inflow.absolute_noise, distance->absolute);
    } else if (state.origin == kNone) {
      suspect_unless_excused(index, other, *distance, state, inflow);
    }
    if (!is_noise && state.excuse != Excuse::kNone && is_download && !value.form->layout->is_float() &&
        state.excuse != Excuse::kUntyped && !parted_for_) {
      parted_for_ = state.excuse;
      result_.parted_at = value.item;
      result_.ends_there = state.excuse == Excuse::kOtherInput;
    }
    if (!is_noise && state.excuse == Excuse::kOtherInput && run_.is_node(value.item) && !parted_for_ &&
        result_.first_other_input == kNone)
      result_.first_other_input = index;
    const bool is_plain =
        !is_noise || (!has_seen_rounding_ && distance->error > rounding_of(*value.form->layout) / kFinest);
    if (is_plain && state.excuse == Excuse::kNone && is_read_outside) {
      if (state.origin != kNone) {
        notice(state.origin, index);
      } else if (inflow.suspect && inflow.suspect->input == index && run_.is_node(inflow.suspect->source)) {
        notice(add_origin(*inflow.suspect), index);
      }
    }
    inflow.is_origin_certain |= state.origin != kNone && value.form->is_whole;
    state.lone = kNone;
    add_input(inflow, value, state);
  }

  static void add_input(Inflow& inflow, const RunLog::Value& input, const State& state) {
    merge(inflow, state);
    if (state.noise != 0)
      inflow.noises.emplace_back(input.form->layout != nullptr ? input.form->layout->count() : 1, state.noise);
  }

  // An action that updates whole lists of tensors keeps them apart, so one's noise says nothing about another's.
  [[nodiscard]] double noise_for(const RunLog::Value& output, const Inflow& inflow) const {
    constexpr Index kFewOperands = 12;
    if (output.form->role != model::OperandValues::Role::kWritten ||
        run_.end_value(output.item) - run_.first_value(output.item) <= kFewOperands)
      return inflow.noise;
    float noise = 0;
    for (const auto& [count, one] : inflow.noises)
      noise = count == 1 || count == output.form->layout->count() ? std::max(noise, one) : noise;
    return noise;
  }

  [[nodiscard]] bool is_uploaded(const State& state) const {
    return state.maker != kNone && run_.site(state.maker).transfer == Transfer::kUpload;
  }

  // An input differs although what wrote it did not. If it came from the host, the runs may have other inputs.
  void suspect_unless_excused(Index index, Index other, const Distance& distance, State& state, Inflow& inflow) {
    if (parted_for_) {
      state.excuse = *parted_for_;
      return;
    }
    const RunLog::Value& value = run_.value(index);
    const Index other_writer = reference_.last_writer(other);
    const bool is_computed_there = other_writer != kNone && reference_.site(other_writer).transfer == Transfer::kNone;
    if (state.excuse == Excuse::kNone && is_uploaded(state) && !is_computed_there) state.excuse = Excuse::kOtherInput;
    if (state.excuse == Excuse::kNone && !value.form->layout->is_typed()) state.excuse = Excuse::kUntyped;
    Divergence suspect{.item = value.item,
                       .input = index,
                       .reference_input = other,
                       .input_distance = distance,
                       .source = state.maker};
    if (state.lone != kNone && !run_.is_node(state.maker)) {
      suspect.source = state.lone;
      suspect.is_indirect = true;
    }
    if (run_.is_node(value.item) && is_uploaded(state) && state.excuse == Excuse::kOtherInput) {
      if (stale_.is_stale(index, other)) {
        state.excuse = Excuse::kNone;
      } else if (has_same_inputs_so_far(value.item)) {
        state.excuse = Excuse::kNone;
        suspect.comes_from_host = true;
      }
    }
    if (state.excuse != Excuse::kNone) return;
    if (!inflow.suspect || (value.form->is_whole && !run_.value(inflow.suspect->input).form->is_whole))
      inflow.suspect = suspect;
  }

  // An earlier launch has agreed, and the host has seen nothing that could make it act otherwise.
  [[nodiscard]] bool has_same_inputs_so_far(Index node) const {
    return result_.launches > (counted_launch_ == run_.item(node).launch ? 1 : 0) && !has_read_differences_ &&
           result_.first_other_input == kNone;
  }

  // An output that has no counterpart takes on whatever went in. A long stretch of such work, as in a lone launch, also
  // rounds in ways that are not seen.
  State pass_on(Index index, const Inflow& inflow, bool is_padded_inside) {
    const RunLog::Value& value = run_.value(index);
    const RunLog::Site& site = run_.site(value.item);
    if (site.transfer == Transfer::kUpload)
      return {.maker = value.item,
              .excuse = uploads_.contains(run_.digest(index)) ? Excuse::kNone : Excuse::kOtherInput};
    State state = inflow;
    state.has_inner_padding = is_padded_inside;
    const bool is_lone = is_in_lone_launch(value.item);
    if (is_lone) state.lone = value.item;
    if (site.transfer == Transfer::kOnDevice && state.maker != kNone) return state;
    state.maker = value.item;
    state.was_seen_to_differ = false;
    state.noise =
        state.lone != kNone || is_padded_inside
            ? std::max(state.noise, static_cast<float>(rounding_of(*value.form->layout) * kUnseenRoundings / kJump))
            : std::min(1.0F, 2 * state.noise);
    if (state.noise != 0 && !value.form->layout->is_float() && state.excuse == Excuse::kNone)
      state.excuse = Excuse::kRounding;
    if (site.is_random && (!run_.is_node(value.item) || is_lone || alignment_.of_run[value.item] != kNone))
      state.excuse = Excuse::kRandom;
    // Whatever dummy data a warm-up ran on, it has no business in what is kept.
    if (value.form->depends_on_old() && is_warm_up(value.item)) state.excuse = state_before(index).excuse;
    return state;
  }

  [[nodiscard]] bool is_warm_up(Index item) const {
    return item < run_.launches().front().begin && alignment_.of_run[item] == kNone &&
           is_nodes_line_[run_.site(item).where];
  }

  // A difference that has shrunk to the size of rounding is still followed, if it is plainly no rounding.
  [[nodiscard]] bool can_fade(const Inflow& inflow) const {
    if (!inflow.is_origin_certain || inflow.excuse != Excuse::kNone) return true;
    const Divergence& origin = origins_[inflow.origin];
    const bool has_reason = origin.frozen && !origin.frozen->can_be_bound && origin.input == kNone;
    return run_.site(origin.item).worker.call.has(&model::Stack::in_optimiser) || (has_seen_rounding_ && !has_reason);
  }

  [[nodiscard]] bool can_be_blamed_after_parting(const Inflow& inflow, bool has_reason) const {
    if (inflow.origin == kNone) return has_reason && !inflow.has_unknown_state;
    return origins_[inflow.origin].frozen || inflow.origin == noticed_origin_;
  }

  State judge_output(Index index, const Distance& distance, Inflow& inflow) {
    const RunLog::Value& value = run_.value(index);
    const RunLog::Site& site = run_.site(value.item);
    const model::Layout& layout = *value.form->layout;
    State state{.maker = value.item};
    if (distance.error == 0) return state;
    const auto excused = [&state](Excuse excuse) { return state.excuse = excuse, state; };
    const auto as_noise = [&] {
      has_seen_rounding_ = true;
      return state.noise = static_cast<float>(distance.error), state;
    };
    if (site.transfer == Transfer::kUpload) return excused(Excuse::kOtherInput);

    std::optional<Frozen> frozen = find_frozen(pair_, value.item, alignment_.of_run[value.item], pairs_);
    const bool has_wrong_input = inflow.suspect || inflow.origin != kNone;
    const bool has_frozen_real = run_.is_node(value.item) && frozen && frozen->scalar.is_real && !has_wrong_input &&
                                 inflow.excuse == Excuse::kNone;
    const bool has_reason = frozen && !frozen->can_be_bound;
    const bool is_surely_wrong =
        inflow.is_origin_certain || (inflow.suspect && run_.value(inflow.suspect->input).form->is_whole);
    const double jump = is_surely_wrong ? kJumpWithWrongInput : has_reason || has_wrong_input ? kJumpWithReason : kJump;
    const double limit =
        std::max(rounding_of(layout) / (has_frozen_real ? kFinest : 1), jump * noise_for(value, inflow));
    const std::optional<Frozen> scaling =
        has_frozen_real ? find_scaling(pair_, index, partner_of(index)) : std::nullopt;
    if (scaling) frozen = scaling;
    if (layout.is_float() && distance.error <= limit && !scaling)
      return can_fade(inflow) ? as_noise() : State{.origin = inflow.origin, .maker = value.item};
    if (site.is_random) return excused(Excuse::kRandom);
    if (inflow.excuse != Excuse::kNone) return excused(inflow.excuse);
    if (layout.is_float() && distance.absolute <= kJump * inflow.absolute_noise && !has_wrong_input && !has_reason)
      return as_noise();
    if (parted_for_ && !can_be_blamed_after_parting(inflow, has_reason)) return excused(*parted_for_);

    if (inflow.origin != kNone && (inflow.is_origin_certain || !has_reason || !run_.is_node(value.item)))
      return inherit(index, inflow.origin);
    if (!inflow.suspect && !has_reason && !inflow.has_other_writer) {
      if (!layout.is_typed()) return excused(Excuse::kUntyped);
      if (inflow.noise != 0 && !layout.is_float()) return excused(Excuse::kRounding);
      // The same call on nearly the same inputs: an edge, such as a rounding or a threshold, has tipped.
      const bool has_hidden_input =
          inflow.has_unknown_input || frozen || is_padded(pair_, pairs_) || !value.form->is_whole;
      const bool has_hidden_cause = inflow.inner_padding != 0 || (has_hidden_input && distance.median > limit);
      inflow.has_tipped = !run_.is_node(value.item) || (inflow.noise != 0 && !has_hidden_cause);
      if (inflow.has_tipped) return as_noise();
    }
    if (!run_.is_node(value.item) && !(inflow.suspect && run_.is_node(inflow.suspect->source)))
      return state.noise = inflow.noise, state;

    Divergence origin = inflow.suspect.value_or(Divergence{.item = value.item});
    if (!inflow.suspect && inflow.has_other_writer) {
      std::tie(origin.input, origin.reference_input) = *inflow.has_other_writer;
      origin.source = state_before(origin.input).maker;
    }
    origin.output = index;
    origin.comes_from_host |= inflow.has_unknown_upload;
    origin.has_unknown_input = inflow.has_unknown_input || inflow.has_unknown_contents;
    origin.output_distance = distance;
    if (run_.is_node(value.item) && (has_reason || origin.input == kNone)) origin.frozen = frozen;
    inflow.origin = add_origin(origin);
    inflow.is_origin_certain = true;
    return inherit(index, inflow.origin);
  }

  // It matters once it is in a weight, or changes what a later launch computes. An optimiser's own state may be kept in
  // another form.
  State inherit(Index index, Index origin) {
    const RunLog::Value& value = run_.value(index);
    const bool is_later_launch = run_.is_node(value.item) &&
                                 run_.item(value.item).launch != run_.item(origins_[origin].item).launch &&
                                 !run_.site(value.item).worker.call.has(&model::Stack::in_optimiser);
    if (value.form->is_whole && (value.form->is_weight || is_later_launch)) notice(origin, index);
    return {.origin = origin, .maker = value.item, .was_seen_to_differ = true};
  }

  Index add_origin(const Divergence& origin) {
    origins_.push_back(origin);
    return static_cast<Index>(origins_.size() - 1);
  }

  // The comparison goes on until it reaches the host or a weight, since the program may yet cancel it.
  void notice(Index origin, Index value) {
    if (origin == kNone || is_confirmed_) return;
    const RunLog::Value& reached = run_.value(value);
    is_confirmed_ = reached.form->is_weight || run_.site(reached.item).transfer == Transfer::kDownload;
    if (result_.divergence && (!is_confirmed_ || origin == noticed_origin_)) return;
    noticed_origin_ = origin;
    Divergence& found = result_.divergence.emplace(origins_[origin]);
    found.noticed_in = value;
    if (found.input != kNone && run_.is_node(found.item)) stale_.explain(found);
  }

  RunPair pair_;
  const RunLog &run_, &reference_;
  const RunAlignment& alignment_;
  std::vector<State> states_;        // of each value that is an output
  std::vector<bool> is_nodes_line_;  // of each name
  bool has_lone_launches_;
  // The host has read a choice that differs, so from there on only a call whose inputs all agree can be blamed.
  std::optional<Excuse> parted_for_;
  std::deque<Divergence> origins_;
  std::unordered_set<std::uint32_t> uploads_;  // the reference's
  struct RecentDistance {
    std::pair<Index, Index> rows{kNone, kNone};
    std::optional<Distance> distance;
  };
  std::array<RecentDistance, 251> recent_distances_;
  StaleInputs stale_{pair_, alignment_};
  Index counted_launch_ = kNone, noticed_origin_ = kNone;
  bool is_confirmed_ = false, has_read_equal_floats_ = false;
  bool has_seen_rounding_ = false, has_read_differences_ = false;
  ValuePairs pairs_;
  RunComparison result_;
};

}  // namespace

RunComparison compare_runs(RunPair pair, const RunAlignment& alignment) {
  return RunComparer(pair, alignment).compare();
}

}  // namespace graphlint::analyzers
