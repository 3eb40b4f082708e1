// Whether the streams of one call of the step all fork from one stream, and join it again.
#pragma once

#include <vector>

#include "analyzers/steps/obstacle.h"
#include "model/observer.h"

namespace graphlint::analyzers {

class StreamOrder {
 public:
  void on_work(const model::Work& work);
  void on_event(const model::EventUse& use);

  // For a capture of whichever stream has the fewest, since an eager call does not say which that would be.
  [[nodiscard]] std::vector<Obstacle> obstacles() const;

 private:
  struct Entry {
    enum class Kind : std::uint8_t { kWork, kRecord, kWait };
    Kind kind{};
    model::StreamName stream;
    events::EventHandle event{};
    model::Worker worker{};
    std::size_t count = 1;  // of work in a row
  };

  void add(const Entry& entry);
  [[nodiscard]] std::vector<Obstacle> obstacles_from(model::StreamName home) const;

  std::vector<Entry> entries_;
};

}  // namespace graphlint::analyzers
