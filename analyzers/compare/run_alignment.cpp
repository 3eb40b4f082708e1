#include "analyzers/compare/run_alignment.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "analyzers/compare/inner_padding.h"
#include "analyzers/compare/landmarks.h"

namespace graphlint::analyzers {
namespace {

class RunAligner {
 public:
  using Index = RunLog::Index;
  static constexpr Index kNone = RunLog::kNone;

  explicit RunAligner(RunPair pair)
      : pair_(pair),
        run_(pair.run),
        reference_(pair.reference),
        places_(reference_.names().size()),
        owners_(places_.size(), kNone),
        is_done_in_parts_(run_.names().size()) {
    std::unordered_map<std::string_view, Index> in_reference;
    for (const std::string* name : reference_.names()) in_reference.emplace(*name, in_reference.size());
    for (const std::string* name : run_.names()) {
      const auto found = in_reference.find(*name);
      translated_.push_back(found != in_reference.end() ? found->second : kNone);
    }
    for (Index item = 0; item < reference_.size(); ++item) {
      for (const Index name : {reference_.site(item).what, reference_.site(item).where}) places_[name].push_back(item);
    }
  }

  RunAlignment align() {
    result_ = {std::vector(run_.size(), kNone), std::vector(reference_.size(), kNone), {}};
    Index eager = 0, cursor = 0;
    for (Index number = 0; number < run_.launches().size(); ++number) {
      const RunLog::Launch& launch = run_.launches()[number];
      const Start start = find_start(launch, eager, cursor);
      RunAlignment::Stretch& stretch =
          result_.of_launches.emplace_back(RunAlignment::Stretch{cursor, cursor, is_trial(number, start, cursor)});
      if (start.there == kNone || stretch.is_trial) continue;
      const Index parts = count_parts(number, start);
      Index end = start.there;
      claim_lines(launch);
      walk(start.here, launch.end, start.there, [&](Index here, Index there) {
        if (parts == 1) join(here, there);
        end = there + 1;
      });
      stretch = {start.there, end};
      if (parts != 1) set_parts_aside(number, parts, start.there);
      align_eager(eager, launch.begin, cursor, start.there);
      number += parts - 1;
      eager = run_.launches()[number].end;
      cursor = end;
    }
    align_eager(eager, run_.size(), cursor, reference_.size());
    return std::move(result_);
  }

 private:
  static constexpr Index kFirstItems = 12, kMostSkipped = 512, kFewSkipped = 4, kMostPassed = 8;
  static constexpr double kNearError = 0.1;

  // A first pair of items, and how well what follows them fits.
  struct Start {
    Index here = kNone, there = kNone, end = 0;
    bool is_alike = false;       // at least half of the first items have a counterpart
    double agreement = 0;        // the share of the inputs from outside that are equal, bit for bit
    bool is_near = true;         // they all are, up to rounding
    bool has_new_input = false;  // an equal one was made for this step, unlike a weight
    double share = 1;            // of the reference's work, by the item that does the least

    [[nodiscard]] auto rank() const { return std::tuple(there != kNone, is_alike, agreement, has_new_input); }
    [[nodiscard]] bool is_perfect() const { return is_alike && agreement == 1; }
  };

  // The line counts only if the reference has it too: the two modes often call a library's model from two lines.
  [[nodiscard]] bool has_same_line(Index item) const { return translated_[run_.site(item).where] != kNone; }
  [[nodiscard]] Index pattern_of(Index item) const {
    if (!run_.is_node(item) && is_done_in_parts_[run_.site(item).where]) return kNone;
    return translated_[has_same_line(item) ? run_.site(item).where : run_.site(item).what];
  }

  [[nodiscard]] std::span<const Index> places_of(Index item, Index from) const {
    if (pattern_of(item) == kNone) return {};
    const std::vector<Index>& places = places_[pattern_of(item)];
    return {std::ranges::lower_bound(places, from), places.end()};
  }

  // So that no node from another line takes them.
  void claim_lines(const RunLog::Launch& launch) {
    for (Index item = launch.begin; item < launch.end; ++item) {
      if (has_same_line(item)) owners_[pattern_of(item)] = run_.item(item).launch;
    }
  }

  // The same operator, on tensors of the same kinds.
  bool fits(Index here, Index there) {
    if (there >= reference_.size()) return false;
    const RunLog::Site& other = reference_.site(there);
    const bool is_claimed = run_.is_node(here) && owners_[other.where] == run_.item(here).launch;
    if (other.where != pattern_of(here) && (other.what != pattern_of(here) || is_claimed)) return false;
    pair_values(pair_, here, there, pairs_);
    return !run_.site(here).is_operator || std::ranges::all_of(pairs_, [this](const auto& both) {
      const RunLog::Form &mine = *run_.value(both.first).form, &theirs = *reference_.value(both.second).form;
      return mine.layout->type() == theirs.layout->type() &&
             mine.layout->sizes().size() == theirs.layout->sizes().size() &&
             (!mine.is_weight || !theirs.is_weight || !mine.is_output() ||
              mine.layout->count() == theirs.layout->count());
    });
  }

  // After fits().
  [[nodiscard]] bool agrees() const {
    bool has_evidence = false;
    for (const auto& [mine, theirs] : pairs_) {
      const std::optional<Distance> distance = distance_between(pair_, mine, theirs);
      if (distance && distance->error > kNearError) return false;
      has_evidence |= distance.has_value();
    }
    return has_evidence;
  }

  void join(Index here, Index there) {
    result_.of_run[here] = there;
    result_.of_reference[there] = here;
  }

  // Pairs items in order. After a mismatch it goes on at the nearest pair that fits, short of the next step.
  template <class Join>
  void walk(Index here, Index end, Index there, Join join_them) {
    const Index first = here, first_there = there;
    const std::vector<Index>& beginnings = places_[reference_.site(there).where];
    Index beginnings_left = 0;
    for (Index item = here; item < end; ++item) beginnings_left += pattern_of(item) == pattern_of(first) ? 1 : 0;
    const auto own = std::ranges::lower_bound(beginnings, first_there);
    const Index next_step = beginnings.end() - own > beginnings_left ? own[beginnings_left] : reference_.size();
    while (here < end) {
      if (fits(here, there)) {
        there = find_better_fit(here, there, next_step);
        join_them(here++, there++);
      } else if (const auto [skipped, resumed] = resume(here, end, there, next_step); resumed != kNone) {
        here += skipped;
        there = resumed;
      } else {
        here += kMostSkipped;
      }
    }
  }

  // After fits(). All of a backward pass has one line, so a call with other shapes may be a neighbour that the run
  // lacks.
  Index find_better_fit(Index here, Index there, Index limit) {
    const auto has_like_shapes = [this] {
      return std::ranges::all_of(pairs_, [this](const auto& both) {
        return have_rows_in_common(*run_.value(both.first).form, *reference_.value(both.second).form);
      });
    };
    if (has_like_shapes()) return there;
    for (Index next = there + 1; next < std::min(limit, there + kMostPassed); ++next) {
      if (fits(here, next) && has_like_shapes() && agrees()) return next;
    }
    fits(here, there);
    return there;
  }

  // How many of the run's items to skip, and where the reference goes on. A long jump needs more than a name.
  std::pair<Index, Index> resume(Index here, Index end, Index there, Index limit) {
    std::pair best{kMostSkipped, kNone};
    Index cost = kNone;
    for (Index skipped = 0; skipped < std::min({kMostSkipped, cost, end - here}); ++skipped) {
      const Index item = here + skipped;
      const std::span<const Index> places = places_of(item, there);
      for (const Index place : places.first(std::min<std::size_t>(places.size(), kFewSkipped))) {
        const Index jump = place - there;
        if (skipped + jump >= cost || (jump != 0 && place >= limit)) break;
        if (!fits(item, place)) continue;
        if (jump <= kFewSkipped || agrees() ||
            (item + 2 < end && fits(item + 1, place + 1) && fits(item + 2, place + 2))) {
          best = {skipped, place};
          cost = skipped + jump;
        }
      }
    }
    return best;
  }

  // After fits(). An operator's work goes by its operands, and a kernel's by its threads.
  [[nodiscard]] double share_of(Index here, Index there) const {
    const auto threads_of = [](const RunLog::Site& site) {
      return static_cast<double>(site.threads_in_block) * site.grid.x * site.grid.y * site.grid.z;
    };
    const RunLog::Site &mine = run_.site(here), &theirs = reference_.site(there);
    if (!mine.is_operator && threads_of(theirs) != 0) return threads_of(mine) / threads_of(theirs);
    double share = 1;
    for (const auto& [value, other] : pairs_) share = std::min(share, padding_of(pair_, value, other));
    return share;
  }

  // `begin` is where the launch, or the eager work that looks like it, begins.
  Start try_start(Index begin, Index here, Index end, Index there) {
    if (!fits(here, there)) return {};
    end = std::min(end, begin + kFirstItems);
    Start start{here, there};
    Index matched = 0, inputs = 0, equal = 0;
    walk(here, end, there, [&](Index mine, Index theirs) {
      ++matched;
      start.end = theirs + 1;
      start.share = std::min(start.share, share_of(mine, theirs));
      for (const auto& [value, other] : pairs_) {
        const RunLog::Value& input = run_.value(value);
        const Index writer = run_.last_writer(value);
        if (input.form->is_output() || (writer != kNone && writer >= begin)) continue;
        const std::optional<Distance> distance = distance_between(pair_, value, other);
        ++inputs;
        const bool is_equal = distance && distance->error == 0 &&
                              input.form->layout->count() >= reference_.value(other).form->layout->count();
        equal += is_equal ? 1 : 0;
        start.is_near &= distance && distance->error <= kNearError;
        start.has_new_input |= is_equal && writer != kNone && writer >= last_launch_end_ && !input.form->is_weight;
      }
    });
    start.is_alike = 2 * matched >= end - begin;
    start.agreement = inputs != 0 ? static_cast<double>(equal) / inputs : start.is_alike ? 1 : 0;
    return start;
  }

  // The eager work since the last launch may have steps of its own, such as prefills and warm-ups on real data. Their
  // places in the reference serve the launch only if no later one does as well.
  Start find_start_at(const RunLog::Launch& launch, Index anchor, Index eager, Index cursor) {
    constexpr std::size_t kSpare = 16;
    std::span<const Index> places = places_of(anchor, cursor);
    const auto best_of = [&](std::span<const Index> some) {
      Start best;
      for (const Index place : some) {
        if (const Start start = try_start(launch.begin, anchor, launch.end, place); start.rank() > best.rank())
          best = start;
        if (best.is_perfect()) break;
      }
      return best;
    };
    std::size_t taken = 0, untaken = 0;
    for (Index item = eager; item < launch.begin; ++item) {
      if (run_.is_node(item) || run_.site(item).what != run_.site(anchor).what) continue;
      const auto is_its = [&](Index place) {
        const Start start = try_start(item, item, launch.begin, place);
        return start.is_alike && start.is_near;
      };
      const auto next = places.subspan(taken, std::min<std::size_t>(places.size() - taken, kFewSkipped));
      const auto found = std::ranges::find_if(next, is_its);
      found != next.end() ? taken += static_cast<std::size_t>(found - next.begin()) + 1 : ++untaken;
    }
    const Start later = best_of(places.subspan(taken, std::min(places.size() - taken, untaken + kSpare)));
    if (later.is_perfect()) return later;
    const Start earlier = best_of(places.first(taken).last(std::min(taken, kSpare)));
    return earlier.rank() > later.rank() ? earlier : later;
  }

  // The first nodes may be the ones that the reference does not run in this step.
  Start find_start(const RunLog::Launch& launch, Index eager, Index cursor) {
    claim_lines(launch);
    last_launch_end_ = eager;
    Start best;
    std::vector<Index> patterns;
    for (Index anchor = launch.begin;
         anchor < std::min(launch.end, launch.begin + kFirstItems) && patterns.size() < kFewSkipped; ++anchor) {
      const std::span<const Index> places = places_of(anchor, cursor);
      if (places.empty() || std::ranges::count(patterns, pattern_of(anchor)) != 0) continue;
      patterns.push_back(pattern_of(anchor));
      if (best.is_perfect() && places.front() >= best.there) continue;
      const Start start = find_start_at(launch, anchor, eager, cursor);
      const bool is_earlier = start.there != kNone && start.end <= best.there;
      if (start.rank() > best.rank() ? is_earlier || start.there >= best.end || !best.is_alike
                                     : is_earlier && start.rank() == best.rank())
        best = start;
    }
    return best.is_alike || best.agreement == 1 ? best : Start{};
  }

  // Some programs launch a new graph on dummy inputs. Nobody then looks at its results.
  bool is_trial(Index number, const Start& start, Index cursor) {
    constexpr Index kFirstLaunches = 3, kMostAhead = 64;
    const std::deque<RunLog::Launch>& launches = run_.launches();
    if (start.there == kNone || start.is_perfect() || launches[number].launched.number > kFirstLaunches) return false;
    for (Index next = number + 1; next < std::min<std::size_t>(launches.size(), number + kMostAhead); ++next) {
      for (Index item = launches[next - 1].end; item < launches[next].begin; ++item) {
        if (run_.site(item).transfer == RunLog::Site::Transfer::kDownload && has_same_line(item)) return false;
      }
      const Start other = find_start(launches[next], launches[next].begin, cursor);
      if (other.there <= start.there && other.is_perfect()) return true;
    }
    return false;
  }

  // How many launches, from this one, share the work of its step, as microbatches do. A graph that is too small for
  // its step looks the same at first, but then the run has no launches to spare, and the next one has a step of its
  // own.
  Index count_parts(Index number, const Start& first) {
    constexpr double kWhole = 0.999;
    if (first.share > kWhole) return 1;
    const std::span<const Index> places = places_of(first.here, first.there), repeats = repeats_of(first.here);
    const auto in_a_launch =
        static_cast<std::size_t>(std::ranges::lower_bound(repeats, run_.launches()[number].end) - repeats.begin());
    const auto start_at = [this](Index item, Index place) {
      const RunLog::Launch& launch = run_.launches()[run_.item(item).launch];
      claim_lines(launch);
      return try_start(launch.begin, item, launch.end, place);
    };
    double share = first.share;
    Index last = number, period = 1;
    for (std::size_t spent = in_a_launch; share <= kWhole; spent += in_a_launch) {
      if (spent + places.size() > repeats.size()) return 1;
      const Index node = repeats[spent], launch = run_.item(node).launch;
      if (last == number && places.size() > in_a_launch) {
        const Start next = start_at(node, places[in_a_launch]);
        if (next.is_alike && next.is_near) return 1;
      }
      share += start_at(node, first.there).share;
      period = launch - std::exchange(last, launch);
    }
    // Each part may be several graphs.
    return std::min(last + period, static_cast<Index>(run_.launches().size())) - number;
  }

  // The nodes that have this one's line, from it on.
  std::span<const Index> repeats_of(Index node) {
    const auto [entry, is_new] = repeats_.try_emplace(run_.site(node).where);
    std::vector<Index>& repeats = entry->second;
    for (Index item = node; is_new && item < run_.size(); ++item) {
      if (run_.is_node(item) && run_.site(item).where == entry->first) repeats.push_back(item);
    }
    return {std::ranges::lower_bound(repeats, node), repeats.end()};
  }

  // Eager work between the parts is done for each of them, so it has no counterpart either.
  void set_parts_aside(Index first, Index count, Index step) {
    result_.of_launches.resize(first);
    result_.of_launches.resize(first + count, {.begin = step, .end = step, .is_part = true});
    for (Index item = run_.launches()[first].end; item < run_.launches()[first + count - 1].begin; ++item) {
      if (!run_.is_node(item)) is_done_in_parts_[run_.site(item).where] = true;
    }
  }

  // Warm-ups have the names of real steps, so results that are equal and occur once in each run are paired first.
  void align_eager(Index here, Index end, Index there, Index limit) {
    for (const auto& [mine, theirs] : find_landmarks(pair_, {here, end}, {there, limit})) {
      if (!fits(mine, theirs)) continue;
      align_by_names(here, mine, there, theirs);
      join(mine, theirs);
      std::tie(here, there) = std::pair(mine + 1, theirs + 1);
    }
    align_by_names(here, end, there, limit);
  }

  // A pair that differs needs the same line, and to be near.
  void align_by_names(Index here, Index end, Index there, Index limit) {
    constexpr Index kNear = 16;
    for (; here < end; ++here) {
      if (run_.is_node(here)) continue;
      Index chosen = kNone;
      const std::span<const Index> places = places_of(here, there);
      for (const Index place : places.first(std::min<std::size_t>(places.size(), kFewSkipped))) {
        if (place >= limit) break;
        if (!fits(here, place)) continue;
        if (place == there && has_same_line(here)) chosen = place;
        if (chosen == there || (agrees() && (chosen == kNone || !reads_launch(here)))) {
          chosen = chosen == there ? there : place;
          break;
        }
        if (chosen == kNone && has_same_line(here) && (place - there <= kNear || reads_launch(here))) chosen = place;
      }
      if (chosen == kNone) continue;
      join(here, chosen);
      there = chosen + 1;
    }
  }

  [[nodiscard]] bool reads_launch(Index item) const {
    for (Index value = run_.first_value(item); value < run_.end_value(item); ++value) {
      if (!run_.value(value).form->is_output() && run_.is_node(run_.last_writer(value))) return true;
    }
    return false;
  }

  RunPair pair_;
  const RunLog &run_, &reference_;
  std::vector<std::vector<Index>> places_;                 // of each of the reference's names
  std::vector<Index> owners_;                              // the latest launch that has each of them too
  std::vector<Index> translated_;                          // each of the run's names, as the reference's
  std::vector<bool> is_done_in_parts_;                     // of each of the run's names
  std::unordered_map<Index, std::vector<Index>> repeats_;  // of some of them
  Index last_launch_end_ = 0;
  ValuePairs pairs_;
  RunAlignment result_;
};

}  // namespace

RunAlignment align_runs(RunPair pair) { return RunAligner(pair).align(); }

}  // namespace graphlint::analyzers
