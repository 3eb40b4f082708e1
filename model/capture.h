// A stream capture, from its beginning to whatever became of it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/failure.h"

namespace graphlint::model {

struct Capture {
  enum class Ending : std::uint8_t {
    kOpen,
    kEnded,
    kFailed,
    kNeverEnded,
    kInterrupted,  // the process was killed, or the GPU faulted
  };

  // A stream that a wait brought into the capture.
  struct Fork {
    Call call;
    std::uint64_t nodes = 0;
    bool joined = false;  // another stream has waited for all of its work
  };

  CaptureNumber number{};
  Call began;
  events::ThreadId thread{};
  events::CaptureMode mode{};
  StreamName stream;
  events::GraphHandle graph_handle{};
  bool owns_graph = true;
  std::shared_ptr<const Graph> graph;  // live, not a snapshot
  std::map<StreamName, Fork> forks;
  std::map<events::EventHandle, std::uint64_t> nodes_before;  // on its fork, when the event was recorded
  std::uint64_t latest_node = 0;                              // a serial

  Leases leases;
  std::vector<std::weak_ptr<const Allocation>> blocks;  // that it took from an allocator
  std::uint64_t pool_bytes_before = 0, peak_pool_bytes = 0;

  Ending ending = Ending::kOpen;

  // The calls that it refused and survived, then the one that broke it. Later ones are only consequences.
  std::vector<Failure> failures;
  bool shares_a_fault = false;  // it was open when a call broke another capture, which may have broken it too

  std::optional<Call> latest_throw;
  std::optional<Call> left_by;  // an exception that travelled up to where the capture began, before any failure

  [[nodiscard]] bool is_broken() const { return !failures.empty() && !failures.back().left_capture_valid; }
  [[nodiscard]] bool is_cut_short() const { return left_by && latest_node < left_by->serial; }
};

// Whether code running at `stack` is the function that began the capture, or one of its callers.
bool is_at_or_above(const Stack& stack, const Call& began);

// Whether a call was made while the user's function that began the capture was running.
bool is_under(const Call& call, const Call& began);

}  // namespace graphlint::model
