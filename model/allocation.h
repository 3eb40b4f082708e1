// A pointer refers to an allocation, not to a number: the same address handed out again is another allocation.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>

#include "model/call.h"
#include "model/clock.h"

namespace graphlint::model {

class AccessHistory;
class Executable;
class UnmappedRanges;
struct Allocation;
using AllocationRef = std::shared_ptr<Allocation>;
using AllocationMap = std::map<Address, AllocationRef>;

// Counts a process's captures from 1.
enum class CaptureNumber : std::uint64_t { kNone };

// Anything that a graph can outlive: memory, an event or a module.
class Resource {
 public:
  std::optional<Call> released;

  void add_user(Executable* user);
  void remove_user(Executable* user);

  // Has the executables that refer to it looked at again when they are next launched.
  void notify_users() const;

 private:
  std::unique_ptr<std::unordered_set<Executable*>> users_;
};

// Held by the graphs that were captured into a pool; the pool lives while any of them does.
struct PoolLease {};

struct Pool {
  std::uint32_t number = 0;
  bool declared_private = false;
  bool destroyed = false;
  std::weak_ptr<PoolLease> lease;
  std::uint64_t live_bytes = 0;      // in its blocks
  std::uint64_t reserved_bytes = 0;  // in the segments that serve it alone

  // True while its released blocks stay reserved for the graphs that use them.
  [[nodiscard]] bool is_private() const { return !destroyed && (declared_private || !lease.expired()); }
};

struct Allocation : Resource {
  Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  std::uint64_t number = 0;  // unique in its process
  MemoryKind kind{};
  Address begin = 0;
  std::uint64_t size = 0;
  Call made;
  events::ContextId context{};
  std::string name;  // given by the program

  AllocationRef parent;         // what a block was cut from
  std::shared_ptr<Pool> pool;   // of a block, or of a segment that serves one pool only
  CaptureNumber produced_in{};  // the capture that took a pool's block, or that recorded the allocation node
  bool outlived_capture = false;

  // Of something that an allocator cuts blocks from.
  struct Segment {
    AllocationMap blocks;
    AllocationMap retired;  // a private pool's released blocks, which servers go on using through weak references
  };
  std::unique_ptr<Segment> segment;

  // Of a reservation.
  std::unique_ptr<UnmappedRanges> unmapped;
  std::uint64_t mapped_bytes = 0;

  // Of an allocation node's memory.
  struct GraphMemory {
    std::uint32_t owner = 0;  // the graph's number
    bool freed_by_owner = false;
    bool live = false;  // between a launch of its graph and a free
    bool has_been_live = false;
    Epoch born;
  };
  std::unique_ptr<GraphMemory> graph_memory;

  std::unique_ptr<AccessHistory> history;

  [[nodiscard]] Address end() const { return begin + size; }
  [[nodiscard]] bool contains(Address address) const { return address - begin < size; }
  [[nodiscard]] bool is_pageable() const { return kind == MemoryKind::kHeap || kind == MemoryKind::kStack; }
  [[nodiscard]] bool is_host() const;
  [[nodiscard]] std::uint64_t backed_bytes() const { return unmapped ? mapped_bytes : size; }

  // What it adds to its pool's figures.
  void enter_pool() const;
  void leave_pool() const;
};

}  // namespace graphlint::model
