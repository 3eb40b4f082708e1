// Tracks the work that ran at once although it was meant for an open capture.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "model/observer.h"

namespace graphlint::analyzers {

struct Escape {
  model::Worker worker;
  model::StreamName stream;
  model::AllocationRef shared_buffer;  // that the capture allocated or wrote, if it touches one
  std::uint64_t count = 1;
};

class Escapes {
 public:
  explicit Escapes(const model::Process& process) : process_(process) {}

  // True if it escaped.
  bool note(const model::Work& work);
  void note(const model::Launch& launch);
  void note(const model::GraphChange& change);

  // One entry for each call site.
  std::vector<Escape> take(const model::Capture& capture);

 private:
  struct Watched {
    std::vector<Escape> escapes;
    std::unordered_map<std::uint64_t, std::map<model::Address, model::Touch>> written;  // by allocation number
  };

  model::AllocationRef shared_buffer(const model::Capture& capture, const model::Work& work, bool same_thread);

  const model::Process& process_;
  std::map<model::CaptureNumber, Watched> captures_;
};

}  // namespace graphlint::analyzers
