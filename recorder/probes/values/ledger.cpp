#include "recorder/probes/values/ledger.h"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>

#include "recorder/core/flat_map.h"
#include "recorder/core/session.h"
#include "recorder/core/wanted_probes.h"

namespace graphlint::recorder::values {
namespace {

using Actions = std::vector<events::ActionValues>;

constexpr std::uint64_t kPatternBytes = 32 << 20;
constexpr std::size_t kMostInRecord = 1 << 15;  // rows and operands

std::size_t hash_of(events::Bytes bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

class Ledger {
 public:
  [[nodiscard]] bool has_budget() const { return fingerprint_bytes_ < wanted_probes().fingerprint_bytes; }

  void log_fingerprints(events::ValuesSeen& seen) {
    for (events::ActionValues& action : seen.actions) {
      for (events::OperandValues& operand : action.operands) {
        const std::size_t hash = hash_of({reinterpret_cast<const std::uint8_t*>(operand.rows.data()),
                                          operand.rows.size() * sizeof(events::Fingerprint)});
        const std::uint64_t place = mix_hash(operand.address, static_cast<std::uint64_t>(operand.layout));
        if (std::exchange(last_rows_[place], hash) == hash) operand.rows.clear();
      }
    }
    fingerprint_bytes_ += append(seen);
  }

  void log_pattern(events::ValuesSeen& seen) {
    const std::uint64_t request = std::exchange(seen.request_count, 0);
    const events::Bytes pattern = encoder_.encode(seen);
    const std::size_t hash = hash_of(pattern);
    if (const auto known = patterns_.find(hash); known != patterns_.end())
      return static_cast<void>(append(events::ValuesRepeated{request, known->second}));
    if ((pattern_bytes_ += pattern.size()) > kPatternBytes) {
      return report_blind_spot("NaNs lay in so many different places that the later ones were not kept",
                               Loss::kIncomplete);
    }
    patterns_.emplace(hash, patterns_.size() + 1);
    seen.request_count = request;
    append(seen);
  }

 private:
  // Returns its size.
  template <class Event>
  std::size_t append(const Event& event) {
    const events::Bytes record = encoder_.encode(event);
    const std::lock_guard lock(recorder_mutex());
    recorder::locked::append(record);
    return record.size();
  }

  events::Encoder encoder_;
  std::uint64_t fingerprint_bytes_ = 0, pattern_bytes_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> last_rows_;
  std::unordered_map<std::size_t, std::uint32_t> patterns_;
};

// An operator's tensors may have been read beside two nodes.
void keep_only_nans(Actions& actions) {
  const auto subject_of = [](const events::ActionValues& action) {
    return std::pair(action.call, action.call != 0 ? 0 : action.node);
  };
  std::set<decltype(subject_of({}))> with_nan;
  for (events::ActionValues& action : actions) {
    for (events::OperandValues& operand : action.operands) {
      operand.rows.clear();
      if (operand.nan_rows != 0) with_nan.insert(subject_of(action));
    }
  }
  std::erase_if(actions, [&](const events::ActionValues& action) { return !with_nan.contains(subject_of(action)); });
}

}  // namespace

void log_values(std::uint64_t request, const Scans& scans, const probes::Words& slots, bool wants_fingerprints) {
  Ledger& ledger = process_state<Ledger>();
  const bool has_fingerprints = wants_fingerprints && ledger.has_budget();
  if (wants_fingerprints && !has_fingerprints)
    report_blind_spot("fingerprints after their budget was spent; the search for NaN went on");
  if (!has_fingerprints && !scans.met_nan(slots)) return;
  Actions actions = scans.read(slots);
  if (!has_fingerprints) keep_only_nans(actions);

  events::ValuesSeen seen;
  std::size_t size = 0;
  for (events::ActionValues& action : actions) {
    for (const events::OperandValues& operand : action.operands) size += 1 + operand.rows.size();
    const bool is_last = &action == &actions.back();
    seen.actions.push_back(std::move(action));
    if (size < kMostInRecord && !is_last) continue;
    seen.request_count = request;
    seen.has_fingerprints = has_fingerprints;
    has_fingerprints ? ledger.log_fingerprints(seen) : ledger.log_pattern(seen);
    seen.actions.clear();
    size = 0;
  }
}

}  // namespace graphlint::recorder::values
