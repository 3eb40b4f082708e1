// Tracks the work that ran at once although it was meant for an open capture.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analyzers/ties.h"
#include "model/observer.h"

namespace graphlint::model {
class Process;
}

namespace graphlint::analyzers {

struct Escape {
  model::Worker worker;
  model::StreamName stream;
  model::AllocationRef shared_buffer;  // that the capture allocated or wrote, if it touches one
  model::Call latest{};                // from this site

  void add_ties(Ties& ties) const {
    ties.insert(ties.end(), {Tie::work_of(worker.call), Tie::work_of(latest), Tie::site_of(latest)});
  }
};

class Escapes {
 public:
  explicit Escapes(const model::Process& process);

  void note(const model::Work& work) {
    if (!open_.empty()) note(work, work.action.worker());
  }
  void note(const model::Launch& launch);
  void note(const model::GraphChange& change);

  // One entry for each call site.
  std::vector<Escape> take(const model::Capture& capture);

 private:
  struct Watched {
    std::vector<Escape> escapes;
    std::unordered_map<std::uint64_t, std::map<model::Address, model::Touch>> written;  // by allocation number
  };

  void note(const model::Work& work, const model::Worker& worker);
  model::AllocationRef shared_buffer(const model::Capture& capture, const model::Work& work, bool same_thread);

  const std::map<events::CaptureId, model::Capture>& open_;
  std::map<model::CaptureNumber, Watched> captures_;
};

}  // namespace graphlint::analyzers
