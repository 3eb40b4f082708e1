#include "analyzers/steps/stream_order.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

constexpr std::size_t kMostEntries = 200'000;

// A library orders its own streams otherwise in a capture.
bool is_librarys(const model::Worker& worker) { return worker.call.has(&model::Stack::in_vendor_library); }

}  // namespace

void StreamOrder::on_work(const model::Work& work) {
  Entry* last = entries_.empty() ? nullptr : &entries_.back();
  if (last != nullptr && last->kind == Entry::Kind::kWork && last->stream == work.stream.name)
    return static_cast<void>(++last->count);
  add({Entry::Kind::kWork, work.stream.name, {}, work.action.worker()});
}

void StreamOrder::on_event(const model::EventUse& use) {
  add({use.is_wait ? Entry::Kind::kWait : Entry::Kind::kRecord, use.stream, use.event, {.call = use.call}});
}

void StreamOrder::add(const Entry& entry) {
  if (entries_.size() < kMostEntries) entries_.push_back(entry);
}

std::vector<Obstacle> StreamOrder::obstacles() const {
  constexpr std::size_t kMostTried = 8;
  if (entries_.empty() || entries_.size() == kMostEntries) return {};
  std::map<model::StreamName, std::size_t> work;
  for (const Entry& entry : entries_) work[entry.stream] += entry.kind == Entry::Kind::kWork ? entry.count : 0;
  std::vector<std::pair<model::StreamName, std::size_t>> busiest(work.begin(), work.end());
  std::ranges::stable_sort(busiest, std::greater(), &decltype(busiest)::value_type::second);
  busiest.resize(std::min(busiest.size(), kMostTried));
  // A stream that a fork only passes through has no work, and comes first.
  busiest.emplace_back(entries_.front().stream, 0);
  std::vector<Obstacle> fewest = obstacles_from(busiest.front().first);
  for (const auto& [stream, count] : busiest) {
    if (fewest.empty()) break;
    if (std::vector<Obstacle> found = obstacles_from(stream); found.size() < fewest.size()) fewest = std::move(found);
  }
  return fewest;
}

std::vector<Obstacle> StreamOrder::obstacles_from(model::StreamName home) const {
  using Known = std::map<model::StreamName, const Entry*>;  // the latest work of each stream that comes before
  std::map<model::StreamName, Known> captured{{home, {}}};
  std::map<events::EventHandle, Known> recorded;
  std::set<model::StreamName> outside;
  std::vector<Obstacle> found;
  for (const Entry& entry : entries_) {
    const auto stream = captured.find(entry.stream);
    const bool is_captured = stream != captured.end();
    if (entry.kind == Entry::Kind::kRecord) {
      is_captured ? static_cast<void>(recorded[entry.event] = stream->second)
                  : static_cast<void>(recorded.erase(entry.event));
    } else if (entry.kind == Entry::Kind::kWork && is_captured) {
      stream->second[entry.stream] = &entry;
    } else if (entry.kind == Entry::Kind::kWork) {
      if (!is_librarys(entry.worker) && outside.insert(entry.stream).second)
        found.push_back(
            {Obstacle::Kind::kUnforkedWork, entry.worker, describe(entry.worker) + " runs in " + entry.stream.text()});
    } else if (const auto event = recorded.find(entry.event); event != recorded.end()) {
      for (const auto& [other, work] : event->second)
        captured[entry.stream][other] = std::max(captured[entry.stream][other], work);
      captured.try_emplace(entry.stream);
    } else if (is_captured && !is_librarys(entry.worker)) {
      found.push_back({Obstacle::Kind::kOutsideEvent, entry.worker,
                       entry.worker.call.name() + " waits for work that is not part of the step"});
    }
  }
  const Known& joined = captured[home];
  for (const auto& [stream, known] : captured) {
    const auto last = known.find(stream), seen = joined.find(stream);
    if (last != known.end() && !is_librarys(last->second->worker) &&
        (seen == joined.end() || seen->second != last->second))
      found.push_back({Obstacle::Kind::kUnjoinedStream, last->second->worker,
                       "nothing in the step waits for " + describe(last->second->worker)});
  }
  return found;
}

}  // namespace graphlint::analyzers
