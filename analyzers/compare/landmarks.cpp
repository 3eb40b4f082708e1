#include "analyzers/compare/landmarks.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace graphlint::analyzers {
namespace {

using ItemPairs = std::vector<std::pair<RunLog::Index, RunLog::Index>>;

// Each digest's item, or kNone if several have it.
std::unordered_map<std::size_t, RunLog::Index> items_by_results(const RunLog& log, ItemRange range) {
  std::unordered_map<std::size_t, RunLog::Index> items;
  for (RunLog::Index item = range.begin; item < range.end; ++item) {
    std::size_t digest = 0;
    for (RunLog::Index value = log.first_value(item); value < log.end_value(item); ++value) {
      if (log.value(value).form->is_output()) boost::hash_combine(digest, log.digest(value));
    }
    if (digest == 0) continue;
    boost::hash_combine(digest, *log.names()[log.site(item).what]);
    if (const auto [known, is_new] = items.try_emplace(digest, item); !is_new) known->second = RunLog::kNone;
  }
  return items;
}

// The longest subsequence whose second items increase.
ItemPairs keep_in_order(const ItemPairs& pairs) {
  std::vector<std::size_t> ends, before(pairs.size());  // ends[n]: the best last pair of a subsequence of n + 1
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto place = std::ranges::lower_bound(ends, pairs[index].second, {},
                                                [&pairs](std::size_t end) { return pairs[end].second; });
    if (place != ends.begin()) before[index] = *std::prev(place);
    if (place != ends.end()) {
      *place = index;
    } else {
      ends.push_back(index);
    }
  }
  ItemPairs kept(ends.size());
  for (std::size_t count = kept.size(), index = count != 0 ? ends.back() : 0; count != 0; index = before[index])
    kept[--count] = pairs[index];
  return kept;
}

}  // namespace

ItemPairs find_landmarks(RunPair pair, ItemRange in_run, ItemRange in_reference) {
  const auto theirs = items_by_results(pair.reference, in_reference);
  ItemPairs pairs;
  for (const auto& [digest, item] : items_by_results(pair.run, in_run)) {
    const auto other = theirs.find(digest);
    if (item != RunLog::kNone && !pair.run.is_node(item) && other != theirs.end() && other->second != RunLog::kNone)
      pairs.emplace_back(item, other->second);
  }
  std::ranges::sort(pairs);
  return keep_in_order(pairs);
}

}  // namespace graphlint::analyzers
