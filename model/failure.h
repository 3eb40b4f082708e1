// Calls that went wrong.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/executable.h"

namespace graphlint::model {

struct Failure {
  Call call;
  events::CallRole role{};
  events::Result result{};
  std::string result_name;
  std::uint32_t reason = 0;  // as in events::CallFailed
  StreamName stream;
  bool on_capturing_thread = false;
  bool on_captured_event = false;      // its event was last recorded inside a capture
  bool left_capture_valid = false;     // so the refused work is silently missing
  std::shared_ptr<const Graph> graph;  // a snapshot of the graph that it concerned
  NodeId node{};

  // Set by the rule that reports it, or that knows it to be harmless.
  bool explained = false;
};

// The use of a graph or an executable that does not exist.
struct BadHandle {
  enum class Kind : std::uint8_t { kGraph, kExecutable };
  Kind kind{};
  Call use;
  bool is_null = false;
  std::optional<Call> destroyed;
  std::shared_ptr<const GraphInfo> graph;  // known if it was destroyed
  std::shared_ptr<Failure> left_unset_by;
};

// The GPU reported an error that ends the context.
struct Fault {
  const Failure& noticed_by;
  std::vector<Executable*> pending;  // whose last launch was not known to have finished, latest first
  bool eager_work_pending = false;
};

}  // namespace graphlint::model
