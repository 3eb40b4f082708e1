// One piece of work for the GPU. Eager work and a graph's node are the same kind of thing.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/footprint.h"
#include "model/operator.h"
#include "model/timeline.h"

namespace graphlint::model {

// Unique among a process's nodes, and the same in every snapshot of a graph.
enum class NodeId : std::uint64_t { kNone };

// Names an action, or a whole launch, for as long as a finding needs to.
struct Worker {
  NodeKind kind = NodeKind::kKernel;
  const Kernel* kernel = nullptr;
  Call call;
  NodeId node{};
  std::uint32_t launched_graph = 0;  // its number, if this is a launch
  const Scope* scope = nullptr;

  static Worker launch_of(std::uint32_t graph, const Call& call) {
    return {.kind = NodeKind::kChildGraph, .call = call, .launched_graph = graph};
  }
};

// A node's action never changes, so that snapshots share it.
struct Action {
  enum class Origin : std::uint8_t { kEager, kCaptured, kAdded, kSet };

  NodeKind kind = NodeKind::kEmpty;
  Origin origin = Origin::kAdded;
  Call call;  // that ran it, made its node, or last set the node's parameters
  StreamName stream;
  const Scope* scope = nullptr;
  std::shared_ptr<const OperatorCall> operator_call;  // that it is part of
  CaptureNumber capture{};

  const Kernel* kernel = nullptr;  // set only for that kind
  events::Dim3 grid, block;
  std::uint32_t shared_bytes = 0;
  std::string arguments;                                  // of a node, as the device sees them
  std::span<const events::KernelLaunched::Word> scalars;  // of eager work, while it is being reported

  bool is_synchronous = false;  // eager work from a call that takes no stream
  bool reaches_pageable_memory = false;
  bool is_updatable_from_device = false;

  std::uint64_t value = 0;  // as in events::Operation
  events::EventHandle event{};
  std::vector<Use> uses;
  std::vector<Use> aliases;               // the same bytes, at the addresses of their older mappings
  AllocationRef allocation;               // that an allocation node makes or a free node frees
  std::shared_ptr<const Resource> needs;  // a kernel node's module, or an event node's event

  [[nodiscard]] Worker worker(NodeId node = {}) const { return {kind, kernel, call, node, 0, scope}; }

  // By means that no trace shows, it can tell the program that its stream has got this far.
  [[nodiscard]] bool can_signal() const {
    return kind == NodeKind::kHost || kind == NodeKind::kMemoryOperations || kind == NodeKind::kSemaphoreSignal;
  }
  // Likewise, it can wait for any other work.
  [[nodiscard]] bool waits_for_the_unseen() const {
    return kind == NodeKind::kMemoryOperations || kind == NodeKind::kSemaphoreWait;
  }
};

// An action that runs at once, outside any graph.
struct Work {
  const Action& action;
  const Stream& stream;
  events::ThreadId thread{};
};

}  // namespace graphlint::model
