// Which bytes a piece of work touches. All that is assumed about a kernel's words is here, and operands.h improves
// on it where a framework has said more.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/allocation.h"
#include "model/kernel.h"
#include "model/layout.h"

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
  kOperand,      // a tensor of the kernel's operator
  kMeasured,     // the footprints probe saw the kernel touch it
};

enum class Extent : std::uint8_t {
  kIndexed,  // anywhere in its allocation, as data decides; the region is the byte that a pointer points at
  kUnknown,  // that byte, and any others of its allocation
  kWithin,   // somewhere in the region
  kExact,
};

struct Touch {
  static constexpr std::uint8_t kNoArgument = UINT8_MAX;
  static constexpr std::uint32_t kNoOffset = 1 << 29;

  Region region;
  Access access = Access::kUnknown;
  Certainty certainty = Certainty::kDeclared;
  Extent extent = Extent::kExact;
  std::uint8_t argument = kNoArgument;  // of its operator
  std::uint32_t offset : 30 = 0;        // in a kernel's arguments
  bool is_atomic : 1 = false;           // these two are known only of measured ones
  bool may_poll : 1 = false;            // it could wait for what other work writes there
  const Layout* layout = nullptr;       // of that argument, whose strides can leave out bytes of the region

  [[nodiscard]] bool is_exact() const { return extent == Extent::kExact; }
  [[nodiscard]] bool is_measured() const { return certainty == Certainty::kMeasured; }
  [[nodiscard]] bool has_argument() const { return offset != kNoOffset; }
  [[nodiscard]] bool is_bounded() const { return extent >= Extent::kWithin; }
  [[nodiscard]] bool covers_region() const { return extent == Extent::kUnknown || is_exact(); }
  [[nodiscard]] bool is_doubtful() const { return certainty < Certainty::kWord; }
  [[nodiscard]] bool may_write() const { return access >= Access::kMayWrite; }
  [[nodiscard]] bool could_write() const { return may_write() || (access == Access::kUnknown && !is_doubtful()); }
  [[nodiscard]] auto strength() const { return std::pair(certainty, extent); }
  [[nodiscard]] bool same_bytes_and_access(const Touch& other) const {
    return region == other.region && access == other.access && strength() == other.strength() && layout == other.layout;
  }
};

struct Use : Touch {
  AllocationRef allocation;  // null for an exact range in memory that is not known
};

// One past the region's last byte.
Address end_of(const Region& region);
bool overlap(const Region& one, const Region& other);
bool overlap(const Touch& one, const Touch& other);

// Their regions overlap, and at least one could write.
bool conflict(const Touch& one, const Touch& other);

// Whether it could stray from its region to any byte of this, its allocation.
bool can_roam(const Touch& touch, const Allocation& allocation);

// Their regions need not overlap, but one of them can roam through the allocation that they share.
bool could_conflict(const Touch& one, const Touch& other, const Allocation& allocation);

// A conflict of two allocations that were given the same addresses. Nothing is shared on purpose then, so a kernel may
// touch any of its own buffer, and only two readers are safe.
bool conflict(const Touch& one, const Allocation& ones, const Touch& other, const Allocation& others);

// A pointer that could be another buffer's end is a real use if other work has filled its buffer for no one else.
Certainty certainty_so_far(const Use& use);

enum class Pageable { kIgnore, kBind };

// Null or empty if there is none.
const AllocationRef* resolve(const Memory& memory, Address address, Certainty certainty, Pageable pageable);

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
