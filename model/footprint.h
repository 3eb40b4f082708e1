// Which bytes a piece of work touches. A trace holds a kernel's addresses but not its footprint, and everything
// that is assumed about that is here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/allocation.h"
#include "model/kernel.h"

namespace graphlint::model {

class Memory;

// Why an address is believed to be used, weakest first.
enum class Certainty : std::uint8_t {
  kPadding,      // the same word of the same kernel has been seen to point at free memory
  kReplaceable,  // the device may have given the node another
  kReference,    // a reference to a host object, which may have no members
  kEndPointer,   // it is also the end of another buffer of the same kernel
  kWord,         // a word inside a struct, which could be padding
  kArgument,     // a whole argument that is not declared as a pointer
  kDeclared,     // a pointer by the kernel's signature, or the operand of a copy or a memset
};

enum class Extent : bool { kUnknown, kExact };

struct Touch {
  Region region;  // if the extent is unknown, the one byte that a pointer points at
  Access access = Access::kUnknown;
  Certainty certainty = Certainty::kDeclared;
  Extent extent = Extent::kExact;
  std::uint32_t offset = 0;  // in a kernel's arguments

  [[nodiscard]] bool is_exact() const { return extent == Extent::kExact; }
  [[nodiscard]] bool is_doubtful() const { return certainty < Certainty::kWord; }
  [[nodiscard]] bool may_write() const { return access >= Access::kMayWrite; }
  [[nodiscard]] auto strength() const { return std::pair(certainty, extent); }
  [[nodiscard]] bool same_bytes_and_access(const Touch& other) const {
    return region == other.region && access == other.access && strength() == other.strength();
  }
};

struct Use : Touch {
  AllocationRef allocation;  // null for an exact range in memory that is not known
};

// One past the region's last byte.
Address end_of(const Region& region);
bool overlap(const Region& one, const Region& other);

// They may touch the same bytes, and at least one may write them.
bool conflict(const Touch& one, const Touch& other);

// The same for two allocations that were given the same addresses. Nothing is shared on purpose then, so a kernel may
// touch any of its own buffer, and only two readers are safe.
bool conflict(const Touch& one, const Allocation& ones, const Touch& other, const Allocation& others);

enum class Pageable { kIgnore, kBind };

void bind_regions(const Memory& memory, std::span<const Region> regions, Pageable pageable, std::vector<Use>& uses);
void bind_kernel(const Memory& memory, const Kernel& kernel, std::span<const events::KernelLaunched::Word> words,
                 Pageable pageable, std::vector<Use>& uses);
std::vector<events::KernelLaunched::Word> words_of(const std::string& arguments);

// Memory that has been taken away from under a use.
struct Loss {
  const Allocation* allocation;  // the use's own, or the segment or reservation around it
  Call call;
};
std::optional<Loss> loss_of(const Use& use);

}  // namespace graphlint::model
