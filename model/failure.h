// Calls that went wrong.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/executable.h"

namespace graphlint::model {

// A failure as it was logged, with what the same call had logged ahead.
struct FailedCall {
  const events::CallFailed& logged;
  std::uint8_t withdrawn_kind = 0;
};

struct Failure {
  Call call;
  events::CallRole role{};
  std::optional<NodeKind> work;  // what it was to run, add or set
  bool is_destruction = false;   // of a graph or an executable
  const Scope* scope = nullptr;
  bool by_collector = false;

  events::Result result{};
  std::string result_name, driver_message;
  std::uint32_t reason = 0;  // as in events::CallFailed

  events::ThreadId thread{};
  StreamName stream;
  bool on_capturing_thread = false;
  bool on_captured_event = false;      // its event was last recorded inside a capture
  bool left_capture_valid = false;     // so the refused work is silently missing
  std::shared_ptr<const Graph> graph;  // a snapshot of the graph that it concerned
  NodeId node{};
};

// The use of a graph or an executable that does not exist.
struct BadHandle {
  enum class Kind : std::uint8_t { kGraph, kExecutable };
  Kind kind{};
  Call use;
  bool is_null = false;
  bool is_destruction = false;
  std::optional<Call> destroyed;
  std::shared_ptr<const GraphInfo> graph;  // known if it was destroyed
  const Failure* left_unset_by = nullptr;
};

// The GPU reported an error that ends the context.
struct Fault {
  const Failure& noticed_by;
  std::vector<const Executable*> pending;  // whose last launch was not known to have finished, latest first
  bool eager_work_pending = false;
};

}  // namespace graphlint::model
