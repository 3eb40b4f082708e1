#include "analyzers/compare/value_distance.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

constexpr std::size_t kMostRows = events::OperandValues::kMostRows;

struct RowSums {
  double squares = 0;
  std::array<double, 4> signed_sums{};
};

// One operand, in rows of some multiple of its own.
struct Regrouped {
  const RunLog& log;
  const RunLog::Value& value;
  RunLog::Index first;
  std::size_t group, own_rows;

  Regrouped(const RunLog& of, const RunLog::Value& one, Moment moment, std::uint64_t row_size)
      : log(of),
        value(one),
        first(moment != Moment::kBefore ? one.rows : one.rows_before),
        group(row_size / one.form->row_size),
        own_rows((one.form->layout->count() - 1) / one.form->row_size + 1) {}

  [[nodiscard]] std::size_t end_of(std::size_t row) const {
    return std::min(own_rows, (row + 1) * std::min(group, own_rows));
  }

  [[nodiscard]] std::uint32_t hash(std::size_t row, RunLog::Index from) const {
    std::uint32_t hash = 0;
    for (std::size_t own = row * group; own < end_of(row); ++own) hash += log.row(from, own).hash;
    return hash;
  }

  [[nodiscard]] bool is_unchanged(std::size_t row, bool if_unknown) const {
    return value.rows_before != RunLog::kNone ? hash(row, value.rows_before) == hash(row, value.rows) : if_unknown;
  }

  [[nodiscard]] double squares_before(std::size_t row) const {
    double squares = 0;
    for (std::size_t own = 0; own < end_of(row - 1); ++own)
      squares += std::bit_cast<float>(log.row(first, own).squares);
    return squares;
  }

  [[nodiscard]] RowSums sums(std::size_t row) const {
    RowSums sums;
    for (std::size_t own = row * group; own < end_of(row); ++own) {
      const events::Fingerprint& part = log.row(first, own);
      sums.squares += std::bit_cast<float>(part.squares);
      std::size_t which = 0;
      for (const std::uint32_t bits : {part.first, part.second, part.third, part.fourth})
        sums.signed_sums.at(which++) += std::bit_cast<float>(bits);
    }
    return sums;
  }
};

struct CommonRows {
  std::size_t size = 0, count = 0;
};

std::optional<CommonRows> common_rows(const RunLog::Form& one, const RunLog::Form& other) {
  if (one.layout == nullptr || other.layout == nullptr || one.layout->type() != other.layout->type() ||
      !differ_only_in_length(*one.layout, *other.layout))
    return std::nullopt;
  const auto [smaller, size] = std::minmax(one.row_size, other.row_size);
  const std::uint64_t items = one.layout->count(), other_items = other.layout->count();
  const std::size_t count = items == other_items ? (items - 1) / size + 1 : std::min(items, other_items) / size;
  return size % smaller == 0 && count != 0 ? std::optional(CommonRows{size, count}) : std::nullopt;
}

double gap_between(const RowSums& one, const RowSums& other) {
  double total = 0;
  for (std::size_t which = 0; which < one.signed_sums.size(); ++which)
    total += std::pow(one.signed_sums.at(which) - other.signed_sums.at(which), 2);
  return std::sqrt(total / static_cast<double>(one.signed_sums.size()));
}

}  // namespace

bool differ_only_in_length(const model::Layout& one, const model::Layout& other) {
  const auto [from, other_from] = std::ranges::mismatch(one.sizes(), other.sizes());
  if (one.sizes().size() != other.sizes().size())
    return one.count() == other.count() || std::min(one.sizes().size(), other.sizes().size()) <= 1;
  return from == one.sizes().end() ||
         (std::all_of(one.sizes().begin(), from, [](std::uint64_t size) { return size == 1; }) &&
          std::equal(from + 1, one.sizes().end(), other_from + 1));
}

bool have_rows_in_common(const RunLog::Form& one, const RunLog::Form& other) {
  return common_rows(one, other).has_value();
}

std::optional<Distance> distance_between(RunPair pair, RunLog::Index value, RunLog::Index reference_value,
                                         Moment moment) {
  const RunLog::Value &mine = pair.run.value(value), &theirs = pair.reference.value(reference_value);
  const auto common = common_rows(*mine.form, *theirs.form);
  if (!common) return std::nullopt;
  const model::Layout* layout = mine.form->layout;
  const std::size_t row_size = common->size, rows = common->count;
  const Regrouped run(pair.run, mine, moment, row_size), reference(pair.reference, theirs, moment, row_size);
  if (run.first == RunLog::kNone || reference.first == RunLog::kNone) return std::nullopt;

  const bool may_be_untouched = moment == Moment::kChanges && mine.form->is_output() && !mine.form->is_whole;
  const auto differs = [&](std::size_t row) {
    return run.hash(row, run.first) != reference.hash(row, reference.first) &&
           !(may_be_untouched && run.is_unchanged(row, false) && reference.is_unchanged(row, true));
  };
  std::size_t first = 0;
  while (first < rows && !differs(first)) ++first;
  if (first == rows) return Distance{};

  // A row is measured against the usual one too, since a small one may be what is left after cancellation.
  const double usual = reference.squares_before(rows) / static_cast<double>(rows);
  std::array<double, kMostRows> errors{};
  Distance distance;
  for (std::size_t row = first; row < rows; ++row) {
    if (!differs(row)) continue;
    const RowSums one = run.sums(row), two = reference.sums(row);
    const double gap = gap_between(one, two), size = std::sqrt(std::max({one.squares, two.squares, usual}));
    const bool is_mask = one.squares == 0 && two.squares == 0;  // of zeros, and values that no sum holds
    const double error = errors.at(row) =
        !layout->is_float() || is_mask || !std::isfinite(gap / size) ? 1 : std::max(gap / size, 1e-9);
    if (error > distance.error) distance = {error, gap};
  }
  for (std::size_t own = 0; own < run.own_rows; ++own) {
    if (own / run.group < rows && errors.at(own / run.group) > distance.error / 16)
      distance.rows |= std::uint64_t{1} << own;
  }
  std::nth_element(errors.begin(), errors.begin() + static_cast<std::ptrdiff_t>(rows / 2),
                   errors.begin() + static_cast<std::ptrdiff_t>(rows));
  distance.median = errors.at(rows / 2);
  return distance;
}

std::optional<double> factor_between(RunPair pair, RunLog::Index value, RunLog::Index reference_value) {
  constexpr std::size_t kFewestRows = 4;
  constexpr double kLeastCorrelation = 0.95;
  const RunLog::Value &mine = pair.run.value(value), &theirs = pair.reference.value(reference_value);
  const auto common = common_rows(*mine.form, *theirs.form);
  const bool is_update = mine.form->reads_old;
  if (!common || common->count < kFewestRows ||
      (is_update && std::max(mine.rows_before, theirs.rows_before) == RunLog::kNone))
    return std::nullopt;
  const auto change_in = [&](const RunLog& log, const RunLog::Value& one, std::size_t row) {
    std::array change = Regrouped(log, one, Moment::kAfter, common->size).sums(row).signed_sums;
    if (is_update)
      std::ranges::transform(change, Regrouped(log, one, Moment::kBefore, common->size).sums(row).signed_sums,
                             change.begin(), std::minus());
    return change;
  };
  double own = 0, other = 0, shared = 0;
  for (std::size_t row = 0; row < common->count; ++row) {
    const std::array here = change_in(pair.run, mine, row), there = change_in(pair.reference, theirs, row);
    own = std::inner_product(here.begin(), here.end(), here.begin(), own);
    other = std::inner_product(there.begin(), there.end(), there.begin(), other);
    shared = std::inner_product(here.begin(), here.end(), there.begin(), shared);
  }
  return shared > kLeastCorrelation * std::sqrt(own * other) ? std::optional(std::sqrt(other / own)) : std::nullopt;
}

// A few roundings of the type. Single precision also has algorithms that trade accuracy for speed.
double rounding_of(const model::Layout& layout) {
  const std::string& type = layout.type();
  if (!layout.is_float()) return 0;
  if (type.starts_with("float8")) return 0.15;
  if (type == "bfloat16") return 0.02;
  if (model::is_any(type, {"float16", "complex32"})) return 0.004;
  return model::is_any(type, {"float64", "complex128"}) ? 1e-6 : 5e-4;
}

// An operator's results pair in order, so that a call with `out` matches one without.
void pair_values(RunPair pair, RunLog::Index item, RunLog::Index reference_item, ValuePairs& pairs) {
  pairs.clear();
  const bool is_operator = pair.run.site(item).is_operator;
  const RunLog::Index end = pair.reference.end_value(reference_item);
  std::array<RunLog::Index, 2> next{pair.reference.first_value(reference_item),
                                    pair.reference.first_value(reference_item)};
  for (RunLog::Index value = pair.run.first_value(item); value < pair.run.end_value(item); ++value) {
    const RunLog::Form& form = *pair.run.value(value).form;
    RunLog::Index& from = next.at(form.is_output() ? 1 : 0);
    for (RunLog::Index other = from; form.layout != nullptr && other < end; ++other) {
      const RunLog::Form& theirs = *pair.reference.value(other).form;
      if (theirs.layout == nullptr || theirs.is_output() != form.is_output() ||
          (theirs.argument != form.argument && !(is_operator && form.is_output())))
        continue;
      pairs.emplace_back(value, other);
      from = other + 1;
      break;
    }
  }
}

}  // namespace graphlint::analyzers
