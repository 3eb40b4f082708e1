#include "analyzers/steps/variation.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <numeric>
#include <set>
#include <unordered_set>

#include "analyzers/describe.h"
#include "analyzers/operand_words.h"
#include "analyzers/steps/pairing.h"

namespace graphlint::analyzers {
namespace {

class VariationFinder {
 public:
  using Kind = Obstacle::Kind;
  using Lesson = StepAction::Lesson;
  using Operand = StepAction::Operand;

  VariationFinder(const StepLog& earlier, const StepLog& later)
      : earlier_(earlier), later_(later), pairing_(earlier, later) {}

  std::vector<Variation> find() {
    found_ = pairing_.branches();
    has_branched_ = has_varied_ = !found_.empty();
    for (const StepAction& action : later_.actions) {
      const StepPairing::Partner partner = pairing_.take_partner(action);
      place_ = partner.place;
      is_excused_ = has_varied_ && action.is_backward();
      if (partner.is_even) {
        compare(*partner.action, action);
      } else if (partner.action != nullptr && is_comparable(*partner.action, action)) {
        compare_scalars(*partner.action, action, Numbers::kReal);
      }
      follow_lessons(action, partner.is_even);
    }
    return std::move(found_);
  }

 private:
  // Integers often are sizes, and follow the shapes.
  enum class Numbers : bool { kAll, kReal };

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

  [[nodiscard]] bool inherits(const StepAction& action) const {
    return std::ranges::any_of(action.operands, [this](const Operand& one) { return has_varied(one); });
  }

  static bool is_comparable(const StepAction& before, const StepAction& now) {
    return before.operator_call.has_value() == now.operator_call.has_value() &&
           (now.operator_call || before.worker.kernel == now.worker.kernel);
  }

  void compare(const StepAction& before, const StepAction& now) {
    if (!is_comparable(before, now)) return mark_results(now);
    if (before.operands.size() != now.operands.size()) return compare_lists(before, now);
    const bool has_other_shapes = compare_shapes(before, now);
    const bool follows_data = has_other_shapes && latest_shape_ != nullptr && inherits(now);
    const bool has_other_numbers =
        !follows_data && compare_scalars(before, now, has_other_shapes ? Numbers::kReal : Numbers::kAll);
    const bool has_other_extents = change_in(before.extents, now.extents).has_value();
    if (has_other_extents && !has_other_numbers) compare_extents(before, now);
    if (has_other_shapes || has_other_extents) mark_results(now);
    has_varied_ |= has_other_shapes || has_other_numbers || has_other_extents;
    for (std::size_t index = 0; index < now.operands.size(); ++index)
      compare_places(before.operands[index], now.operands[index], now);
  }

  // An empty tensor is not logged, and a branch leaves some weights without a gradient.
  void compare_lists(const StepAction& before, const StepAction& now) {
    if (now.operator_call && latest_shape_ == nullptr && !has_branched_) {
      add_size(Kind::kShape, now, {before.operands.size(), now.operands.size()},
               fmt::format("{} gets {}, and then {}", describe(now.worker), count_of(before.operands.size(), "tensor"),
                           now.operands.size()));
    }
    has_varied_ = true;
    mark_results(now);
  }

  bool compare_shapes(const StepAction& before, const StepAction& now) {
    bool has_changed = false;
    const bool inherits = this->inherits(now);
    for (std::size_t index = 0; index < now.operands.size(); ++index) {
      const Operand &old = before.operands[index], &operand = now.operands[index];
      if (old.layout == nullptr || operand.layout == nullptr) continue;
      std::optional<SizeChange> change = change_in(old.layout->sizes(), operand.layout->sizes());
      if (!change && old.layout->type() != operand.layout->type()) change = SizeChange{};
      if (!change) continue;
      const bool is_first = !std::exchange(has_changed, true);
      const bool is_origin = is_from_outside(operand)
                                 ? named_.insert(operand.buffer).second
                                 : is_first && !inherits && !ratios_.contains(change->ratio()) &&
                                       !sized_by_numbers_.contains({operand.buffer, change->ratio()});
      if (is_origin) {
        add_size(
            Kind::kShape, now, *change,
            fmt::format("{} is {}, and then {}", name_of(operand, now), old.layout->text(), operand.layout->text()));
      }
      ratios_.try_emplace(change->ratio(), inherits ? latest_shape_ : nullptr);
    }
    return has_changed;
  }

  bool compare_scalars(const StepAction& before, const StepAction& now, Numbers which) {
    if (before.scalars.size() != now.scalars.size()) return mark_results(now), true;
    const bool inherits = this->inherits(now);
    bool has_changed = false;
    for (std::size_t index = 0; index < now.scalars.size(); ++index) {
      const Scalar &old = before.scalars[index], &scalar = now.scalars[index];
      if (old == scalar || !old.is_same_argument(scalar) || (which == Numbers::kReal && !scalar.is_real)) continue;
      const bool is_member = !now.operator_call && is_in_struct(scalar, *now.worker.kernel);
      const SizeChange size{old.bits, scalar.bits};
      for (const std::uint64_t buffer : now.written) sized_by_numbers_.insert({buffer, size.ratio()});
      if (!is_member && std::exchange(has_changed, true)) continue;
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

  void compare_extents(const StepAction& before, const StepAction& now) {
    const SizeChange change = change_in(before.extents, now.extents).value_or(SizeChange{});
    if (inherits(now)) return;
    add_size(Kind::kShape, now, change,
             fmt::format("{} has {} of {}, and then {}", describe(now.worker),
                         now.worker.kernel != nullptr ? "a grid or block" : "a byte count", change.from, change.to));
  }

  void compare_places(const Operand& old, const Operand& operand, const StepAction& now) {
    if (old.buffer == 0 || operand.buffer == 0 || has_varied(operand) || named_.contains(operand.buffer)) return;
    if (is_from_outside(operand) && old.buffer != operand.buffer) {
      named_.insert(operand.buffer);
      const bool is_state =
          operand.made.serial > earlier_.began && operand.made.serial <= earlier_.actions.back().worker.call.serial;
      const std::string origin = operand.made.stack != nullptr ? ", allocated at " + where(operand.made) : "";
      if (Variation* added = add(is_state ? Kind::kState : Kind::kInput, now, 0,
                                 fmt::format("{} is another buffer in the next call{}", name_of(operand, now), origin)))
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
  StepPairing pairing_;
  std::vector<Variation> found_;

  // As far as the later call has been compared.
  std::size_t place_ = 0;
  const StepAction* teacher_ = nullptr;
  const StepAction* latest_shape_ = nullptr;
  std::map<Ratio, const StepAction*> ratios_;  // by which sizes have changed, with the read-back that is why
  std::unordered_set<std::uint64_t> varied_;   // buffers whose writer had other sizes
  std::unordered_set<std::uint64_t> named_;    // buffers from outside that have been reported
  std::set<std::pair<std::uint64_t, Ratio>> sized_by_numbers_;  // results of work whose integer changed so
  bool has_branched_ = false, has_varied_ = false, is_excused_ = false;
};

}  // namespace

std::vector<Variation> find_variations(const StepLog& earlier, const StepLog& later) {
  return VariationFinder(earlier, later).find();
}

}  // namespace graphlint::analyzers
