#include "analyzers/steps/variation.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "analyzers/describe.h"
#include "analyzers/operand_words.h"

namespace graphlint::analyzers {
namespace {

class VariationFinder {
 public:
  using Kind = Obstacle::Kind;
  using Lesson = StepAction::Lesson;
  using Operand = StepAction::Operand;

  VariationFinder(const StepLog& earlier, const StepLog& later) : earlier_(earlier), later_(later) {
    for (const StepAction& action : earlier.actions) sites_[action.site].earlier.push_back(&action);
    for (const StepAction& action : later.actions) ++sites_[action.site].count;
  }

  std::vector<Variation> find() {
    find_branches(earlier_);
    find_branches(later_);
    for (auto& [position, branch] : branches_) found_.push_back(std::move(branch));
    for (const StepAction& action : later_.actions) {
      Site& site = sites_[action.site];
      if (site.is_even()) {
        place_ = action.site + site.compared;
        compare(*site.earlier[site.compared++], action);
      }
      follow_lessons(action, site.is_even());
    }
    return std::move(found_);
  }

 private:
  struct Site {
    std::vector<const StepAction*> earlier;
    std::size_t count = 0, compared = 0;

    [[nodiscard]] bool is_even() const { return earlier.size() == count; }
  };

  // In lowest terms, so that a tensor's rows and its elements change alike.
  using Ratio = std::pair<std::uint64_t, std::uint64_t>;
  struct SizeChange {
    std::uint64_t from = 0, to = 0;

    [[nodiscard]] Ratio ratio() const {
      const std::uint64_t divisor = std::max<std::uint64_t>(std::gcd(from, to), 1);
      return {from / divisor, to / divisor};
    }
    [[nodiscard]] double amount() const { return static_cast<double>(to) - static_cast<double>(from); }
  };

  static std::optional<SizeChange> change_in(const std::vector<std::uint64_t>& from,
                                             const std::vector<std::uint64_t>& to) {
    const auto [one, other] = std::ranges::mismatch(from, to);
    if (one == from.end() && other == to.end()) return std::nullopt;
    return SizeChange{one != from.end() ? *one : 1, other != to.end() ? *other : 1};
  }

  static bool is_backward(const StepAction& action) { return action.worker.call.has(&model::Stack::in_backward_pass); }

  // A branch is a run of actions whose sites the other call has more or less often. An `if` and its `else` are one.
  void find_branches(const StepLog& log) {
    const auto is_even = [this](const StepAction& action) { return sites_[action.site].is_even(); };
    std::size_t position = 0;
    bool has_branched = false;
    for (auto next = log.actions.begin(); next != log.actions.end();) {
      const auto first = std::find_if_not(next, log.actions.end(), is_even);
      position += static_cast<std::size_t>(first - next);
      if (first == log.actions.end()) break;
      next = std::find_if(first, log.actions.end(), is_even);
      has_varied_ = true;
      if (std::exchange(has_branched, true) && is_backward(*first)) continue;
      const Site& site = sites_[first->site];
      Variation branch{{Kind::kControlFlow, first->worker,
                        fmt::format("{} runs {} in one call, and {} in the next", describe(first->worker),
                                    times(site.earlier.size()), times(site.count))},
                       first->site};
      const auto condition = std::find_if(first == log.actions.begin() ? first : first - 1, next, [&](const auto& one) {
        return one.lesson != Lesson::kNothing && (&one < &*first || one.line == first->line || &one == &next[-1]);
      });
      if (condition != next) branch.read_back = condition->worker.call;
      const auto [known, is_new] = branches_.try_emplace(position, branch);
      if (!is_new && line_number_of(branch) < line_number_of(known->second)) known->second = std::move(branch);
    }
  }

  static std::uint32_t line_number_of(const Variation& variation) {
    const model::Frame* line = variation.obstacle.worker.call.location();
    return line != nullptr ? line->line : 0;
  }

  // What the host has read can show in the rest of its line, and in the first work of the next.
  void follow_lessons(const StepAction& action, bool is_even) {
    if (action.lesson == Lesson::kShape) latest_shape_ = &action;
    if (action.lesson != Lesson::kNothing) {
      teacher_ = action.lesson != Lesson::kFlag ? &action : nullptr;
    } else if (teacher_ != nullptr && action.line != teacher_->line && is_even) {
      teacher_ = nullptr;
    }
    if (!is_even || (teacher_ != nullptr && teacher_->lesson == Lesson::kShape)) mark_results(action);
  }

  void mark_results(const StepAction& action) { varied_.insert(action.written.begin(), action.written.end()); }

  [[nodiscard]] bool is_from_outside(const Operand& operand) const {
    return operand.buffer != 0 && operand.made.serial < later_.began;
  }
  [[nodiscard]] bool has_varied(const Operand& operand) const {
    return !is_from_outside(operand) && varied_.contains(operand.buffer);
  }

  void compare(const StepAction& before, const StepAction& now) {
    if (before.worker.kernel != now.worker.kernel && !now.operator_call) return mark_results(now);
    if (before.operands.size() != now.operands.size() ||
        before.operator_call.has_value() != now.operator_call.has_value())
      return mark_results(now);
    is_excused_ = has_varied_ && is_backward(now);
    const bool has_changed =
        compare_shapes(before, now) || compare_scalars(before, now) || compare_extents(before, now);
    if (has_changed) mark_results(now);
    has_varied_ |= has_changed;
    for (std::size_t index = 0; index < now.operands.size(); ++index)
      compare_places(before.operands[index], now.operands[index], now);
  }

  bool compare_shapes(const StepAction& before, const StepAction& now) {
    bool has_changed = false;
    const bool inherits = std::ranges::any_of(now.operands, [this](const Operand& one) { return has_varied(one); });
    for (std::size_t index = 0; index < now.operands.size(); ++index) {
      const Operand &old = before.operands[index], &operand = now.operands[index];
      if (old.layout == nullptr || operand.layout == nullptr) continue;
      const std::optional<SizeChange> change = change_in(old.layout->sizes(), operand.layout->sizes());
      if (!change) continue;
      const bool is_first = !std::exchange(has_changed, true);
      const bool is_origin = is_from_outside(operand) ? named_.insert(operand.buffer).second
                                                      : is_first && !inherits && !ratios_.contains(change->ratio());
      if (is_origin) {
        add_size(
            Kind::kShape, now, *change,
            fmt::format("{} is {}, and then {}", name_of(operand, now), old.layout->text(), operand.layout->text()));
      }
      ratios_.try_emplace(change->ratio(), inherits ? latest_shape_ : nullptr);
    }
    return has_changed;
  }

  bool compare_scalars(const StepAction& before, const StepAction& now) {
    if (before.scalars.size() != now.scalars.size()) return true;
    const bool inherits = std::ranges::any_of(now.operands, [this](const Operand& one) { return has_varied(one); });
    bool has_changed = false;
    for (std::size_t index = 0; index < now.scalars.size(); ++index) {
      const Scalar &old = before.scalars[index], &scalar = now.scalars[index];
      if (old == scalar || !old.is_same_argument(scalar)) continue;
      const bool is_member = !now.operator_call && is_in_struct(scalar, *now.worker.kernel);
      if (!is_member && std::exchange(has_changed, true)) continue;
      const SizeChange size{old.bits, scalar.bits};
      if (!scalar.is_real && inherits && ratios_.contains(size.ratio())) continue;
      std::string label =
          fmt::format("{} gets {} as {}, and then {}", describe(now.worker), old.text(),
                      quoted(analyzers::name_of(scalar, now.worker, now.operator_call.has_value())), scalar.text());
      Variation* added = scalar.is_real ? add(Kind::kNumber, now, scalar.real() - old.real(), std::move(label))
                                        : add_size(Kind::kNumber, now, size, std::move(label));
      if (added == nullptr) continue;
      added->may_be_padding = is_member;
      boost::hash_combine(added->place, index);
    }
    return has_changed;
  }

  bool compare_extents(const StepAction& before, const StepAction& now) {
    const std::optional<SizeChange> change = change_in(before.extents, now.extents);
    if (change && std::ranges::none_of(now.operands, [this](const Operand& one) { return has_varied(one); })) {
      add_size(
          Kind::kShape, now, *change,
          fmt::format("{} has {} of {}, and then {}", describe(now.worker),
                      now.worker.kernel != nullptr ? "a grid or block" : "a byte count", change->from, change->to));
    }
    return change.has_value();
  }

  void compare_places(const Operand& old, const Operand& operand, const StepAction& now) {
    if (old.buffer == 0 || operand.buffer == 0 || has_varied(operand) || named_.contains(operand.buffer)) return;
    if (is_from_outside(operand) && old.buffer != operand.buffer) {
      named_.insert(operand.buffer);
      const bool is_state =
          operand.made.serial > earlier_.began && operand.made.serial <= earlier_.actions.back().worker.call.serial;
      const std::string origin = operand.made.stack != nullptr ? ", allocated at " + where(operand.made) : "";
      if (Variation* added = add(is_state ? Kind::kState : Kind::kInput, now, 0,
                                 fmt::format("{} is another buffer in each call{}", name_of(operand, now), origin)))
        added->read_back.reset();
    } else if (old.offset != operand.offset && old.buffer_size == operand.buffer_size && old.layout == operand.layout) {
      add(Kind::kOffset, now, SizeChange{old.offset, operand.offset}.amount(),
          fmt::format("{} begins at byte {} of its buffer, and then at {}", name_of(operand, now), old.offset,
                      operand.offset));
    }
  }

  static std::string quoted(const std::string& name) {
    return name.find(' ') == std::string::npos ? "`" + name + "`" : name;
  }

  static std::string name_of(const Operand& operand, const StepAction& action) {
    if (!action.operator_call && action.worker.kernel == nullptr) return "an operand of " + describe(action.worker);
    return fmt::format("{} of {}",
                       name_of_operand(action.worker, action.operator_call.has_value(),
                                       model::OperandValues::Role::kRead, operand.argument),
                       describe(action.worker));
  }

  Variation* add(Kind kind, const StepAction& action, double change, std::string label) {
    if (is_excused_) return nullptr;
    Variation& added = found_.emplace_back(Variation{{kind, action.worker, std::move(label)}, place_, change});
    const bool is_taught = teacher_ != nullptr && !action.worker.call.has(&model::Stack::in_optimiser) &&
                           (teacher_->lesson == Lesson::kValue || action.line == teacher_->line);
    if (is_taught) added.read_back = teacher_->worker.call;
    return &added;
  }

  // A size that came from a read-back explains the same change later on.
  Variation* add_size(Kind kind, const StepAction& action, SizeChange change, std::string label) {
    Variation* added = add(kind, action, change.amount(), std::move(label));
    if (added == nullptr) return nullptr;
    const auto known = ratios_.find(change.ratio());
    if (added->read_back)
      ratios_[change.ratio()] = teacher_;
    else if (known != ratios_.end() && known->second != nullptr)
      added->read_back = known->second->worker.call;
    return added;
  }

  const StepLog &earlier_, &later_;
  std::unordered_map<std::size_t, Site> sites_;
  std::map<std::size_t, Variation> branches_;  // by the number of even actions before them
  std::vector<Variation> found_;

  // As far as the later call has been compared.
  std::size_t place_ = 0;
  const StepAction* teacher_ = nullptr;
  const StepAction* latest_shape_ = nullptr;
  std::map<Ratio, const StepAction*> ratios_;  // by which sizes have changed, with the read-back that is why
  std::unordered_set<std::uint64_t> varied_;   // buffers whose writer differed
  std::unordered_set<std::uint64_t> named_;    // buffers from outside that have been reported
  bool has_varied_ = false, is_excused_ = false;
};

}  // namespace

std::vector<Variation> find_variations(const StepLog& earlier, const StepLog& later) {
  return VariationFinder(earlier, later).find();
}

}  // namespace graphlint::analyzers
