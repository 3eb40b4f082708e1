// The work that can account for a change of pinned memory: it writes there, or it can arrange with the host, by means
// that no trace shows, when the host does.
#pragma once

#include <unordered_map>
#include <vector>

#include "model/action.h"

namespace graphlint::analyzers {

// A kernel that can set or poll a flag which the host sees.
bool can_talk_to_host(const model::Worker& worker, const model::Touch& touch, const model::Allocation& allocation);

class PinnedTraffic {
 public:
  struct Moment {
    model::Epoch epoch;
    std::uint64_t serial = 0;
  };

  void note_talk(Moment moment) { talk_.note(moment); }
  void note_write(const model::Allocation& allocation, const model::Region& region, Moment moment);

  [[nodiscard]] bool is_pending(const model::Allocation& allocation, const model::Region& region,
                                const model::Timeline& timeline) const;
  [[nodiscard]] bool has_come_since(const model::Allocation& allocation, const model::Region& region,
                                    std::uint64_t serial) const;

 private:
  struct Activity {
    std::vector<model::Epoch> latest;  // one for each stream
    std::uint64_t serial = 0;

    void note(Moment moment);
  };
  struct Writes : Activity {
    model::Address begin = UINT64_MAX, end = 0;  // around all of them
  };

  template <class Test>
  bool any_activity(const model::Allocation& allocation, const model::Region& region, Test test) const;

  Activity talk_;
  std::unordered_map<model::Address, Writes> writes_;  // by the driver's allocation
};

}  // namespace graphlint::analyzers
