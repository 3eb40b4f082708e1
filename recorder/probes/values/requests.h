// The reads that the GPU has been asked for, until their sums have arrived and are logged.
#pragma once

#include <cuda.h>

#include <memory>
#include <optional>

#include "recorder/probes/values/scans.h"

namespace graphlint::recorder::values {

struct Request {
  std::shared_ptr<const Scans> scans;
  probes::WordsRef slots;  // a launch has one more word, which says that it has ended
  bool wants_fingerprints = false;
  std::shared_ptr<const void> needs{};  // whatever else its kernels use
};

// Waits if the GPU is far behind. Null, and a blind spot, if it does not catch up.
probes::WordsRef take_slots(std::size_t words);

// For a request whose kernels have been launched. Nothing is asked for a launch that the driver then refused.
void submit(const std::optional<events::ValuesAsked>& asked, CUstream stream, Request request);

// Until all are written, or for two seconds.
void wait_for(const probes::Words& slots);

// Logs those that are complete: at once if that is little work, and else beside the program.
void collect();

// Logs all, with whatever has arrived, after a fault or at the end.
void collect_the_rest();

}  // namespace graphlint::recorder::values
