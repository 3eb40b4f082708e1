// Native stacks, cheap enough to take on every graph launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "recorder/core/addresses.h"
#include "recorder/cpu/processor.h"

namespace graphlint::recorder {

struct NativeFrame {
  std::uintptr_t slot = 0;  // where the return address is stored
  std::uintptr_t return_address = 0;
  bool operator==(const NativeFrame&) const = default;
};

// Unwinding with DWARF costs microseconds, but a return address fixes its function's frame size and so the place of
// the next one. Each stack is therefore unwound once, and recognised afterwards by comparing one word per frame.
class NativeUnwinder {
 public:
  // This thread's frames, innermost first, up to the first that returns into `stop`. Valid until the next call.
  std::span<const NativeFrame> frames(AddressRange stop);

  // Of the return addresses that frames() last gave.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  // Of this thread's stack. It always unwinds by DWARF.
  static std::optional<NativeFrame> frame_that_holds(std::uintptr_t address);

  AddressRange thread_stack();

 private:
  static constexpr std::size_t kMaxFrames = 160;

  // A trie of the stacks seen so far. Index 0 is the root, and so also means "none".
  struct Step {
    std::uintptr_t return_address = 0;
    std::uint32_t offset = 0;  // of the slot, from the frame of frames()
    std::uint32_t first_child = 0, next_sibling = 0;
    std::uint64_t hash = 0;  // of the whole stack; set only in its last step
  };

  [[nodiscard]] bool repeats(std::uintptr_t base) const;
  void find_frames(std::uintptr_t base, AddressRange stop);
  bool recognise(std::uintptr_t base);
  void remember(std::uintptr_t base);

  std::vector<Step> steps_{1};
  std::array<NativeFrame, kMaxFrames> frames_{};
  std::size_t frame_count_ = 0;
  std::uint64_t hash_ = 0;
  std::uintptr_t recognised_at_ = 0;  // the base of frames_, if they came from the trie
  AddressRange thread_stack_;
};

// The word in a slot of a live thread's stack, whichever frame owns it now.
__attribute__((no_sanitize("address", "thread"))) inline std::uintptr_t return_address_at(std::uintptr_t slot) {
  return without_signature(*reinterpret_cast<const std::uintptr_t*>(slot));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace graphlint::recorder
