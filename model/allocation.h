// A pointer refers to an allocation, not to a number: the same address handed out again is another allocation.
#pragma once

#include <cstdint>
#include <experimental/propagate_const>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/call.h"
#include "model/clock.h"

namespace graphlint::model {

class Executable;
class Layout;
class UnmappedRanges;
struct AccessHistory;
struct Allocation;

using AllocationRef = std::shared_ptr<const Allocation>;
using AllocationMap = std::map<Address, AllocationRef>;

template <class T>
using Owned = std::experimental::propagate_const<std::unique_ptr<T>>;

// Counts a process's captures from 1.
enum class CaptureNumber : std::uint64_t { kNone };

// Anything that a graph can outlive: memory, an event or a module.
class Resource {
 public:
  std::optional<Call> released;

  void add_user(Executable* user);
  void remove_user(Executable* user);
  [[nodiscard]] bool has_users() const { return users_ && !users_->empty(); }
  [[nodiscard]] std::vector<const Executable*> users() const;  // oldest first

  // Has the executables that refer to it looked at again when they are next launched.
  void notify_users();
  void release(const Call& call) {
    released = call;
    notify_users();
  }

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

  // The live blocks that eager work has taken since a capture first used the pool, as their begins and ends.
  std::map<Address, Address> eager_blocks;
  std::uint64_t eager_allocations = 0;

  // True while graphs use it, or the program says that they do.
  [[nodiscard]] bool is_private() const { return !destroyed && (declared_private || !lease.expired()); }
  [[nodiscard]] bool has_eager_block_in(Address begin, Address end) const;
};

struct Allocation : Resource {
  Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  std::uint64_t number = 0;  // unique in its process
  Address begin = 0;
  std::uint64_t size = 0;
  MemoryKind kind{};
  bool outlived_capture = false;
  bool was_unregistered = false;      // rather than freed
  bool collected = false;             // by a garbage collector, so the line that released it can be any
  bool is_written_by_launch = false;  // or may have been
  bool is_weight = false;             // a model holds it, as a parameter or a buffer
  events::ContextId context{};
  std::uint32_t other_opens = 0;  // of imported memory, which goes with the last close

  // What work has done with it so far.
  struct Traffic {
    std::uint32_t filler : 29 = 0;  // the kernel that last could have written it
    bool is_filled : 1 = false;
    bool is_read : 1 = false;
    bool has_upload : 1 = false;  // a copy has brought it data from the host
  };
  Traffic traffic;

  // The latest eager work that could have written it.
  struct Filling {
    const Stack* stack = nullptr;
    std::uint64_t serial = 0;
  };
  Filling last_filled;

  Call made;
  std::string name;                // given by the program, or by the model that holds it
  const Layout* layout = nullptr;  // of the tensor that fills it

  // Of a block.
  const std::string* allocator = nullptr;
  AllocationRef parent;                      // what it was cut from
  std::shared_ptr<const Pool> pool;          // also of a segment that serves one pool only
  CaptureNumber produced_in{};               // the capture that took a pool's block, or recorded the allocation node
  std::shared_ptr<const Call> temporary_of;  // the beginning of the capture that both took and released it

  // The allocation that was made last before this one's release, which may be its replacement.
  struct Neighbour {
    std::uint64_t number = 0;
    Address begin = 0;
  };
  Neighbour made_before_release;

  // Of something that an allocator cuts blocks from.
  struct Segment {
    AllocationMap blocks;
    AllocationMap retired;  // a private pool's released blocks, which servers go on using through weak references
  };
  Owned<Segment> segment;

  // Of a reservation.
  Owned<UnmappedRanges> unmapped;
  std::uint64_t mapped_bytes = 0;

  // Of an allocation node's memory.
  struct GraphMemory {
    std::uint32_t owner = 0;  // the graph's number
    bool freed_by_owner = false;
    bool live = false;  // between a launch of its graph and a free
    bool has_been_live = false;
    Epoch born;
  };
  Owned<GraphMemory> graph_memory;

  Owned<AccessHistory> history;

  [[nodiscard]] Address end() const { return begin + size; }
  [[nodiscard]] bool contains(Address address) const { return address - begin < size; }
  [[nodiscard]] bool is_pageable() const { return kind == MemoryKind::kHeap || kind == MemoryKind::kStack; }
  [[nodiscard]] bool is_host() const;
  [[nodiscard]] bool is_pinned() const {
    return parent ? parent->is_pinned() : kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered;
  }
  [[nodiscard]] bool is_arena() const {
    return segment || (kind != MemoryKind::kBlock && made.has(&Stack::in_allocator));
  }
  [[nodiscard]] std::uint64_t backed_bytes() const { return unmapped ? mapped_bytes : size; }

  // Whether its pool keeps this block for the graphs, also once it is released. One that eager work took from the
  // pool is not kept, unless the program or its framework manages the pool for its graphs.
  [[nodiscard]] bool is_kept_for_graphs() const {
    return pool && kind == MemoryKind::kBlock && pool->is_private() &&
           (produced_in != CaptureNumber::kNone || pool->declared_private || made.has(&Stack::manages_graphs));
  }
};

// What the program called a buffer or a graph, within a limit.
std::string given_name(const events::Named& named);

}  // namespace graphlint::model
