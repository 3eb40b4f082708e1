// Native stacks, cheap enough to take on every graph launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace graphlint::recorder {

struct NativeFrame {
  std::uintptr_t slot = 0;  // where the return address is stored
  std::uintptr_t return_address = 0;
  bool operator==(const NativeFrame&) const = default;
};

struct AddressRange {
  std::uintptr_t begin = 0, end = 0;
  [[nodiscard]] bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
};

// Unwinding with DWARF costs microseconds, but a return address fixes its function's frame size and so the place of
// the next one. Each stack is therefore unwound once, and recognised afterwards by comparing one word per frame.
class NativeUnwinder {
 public:
  // This thread's frames, innermost first, up to the first that returns into `stop`. Valid until the next call.
  std::span<const NativeFrame> frames(AddressRange stop);

  // Every frame, always by DWARF.
  static std::vector<NativeFrame> unwind(AddressRange stop = {}, std::size_t limit = SIZE_MAX);

  AddressRange thread_stack();

 private:
  // A trie of the stacks seen so far. Index 0 is the root, and so also means "none".
  struct Step {
    std::uintptr_t return_address = 0;
    std::uint32_t offset = 0;  // of the slot, from the frame of frames()
    std::uint32_t first_child = 0, next_sibling = 0;
    bool is_last = false;
  };

  bool recognise(std::uintptr_t base);
  void remember(std::uintptr_t base);

  std::vector<Step> steps_{1};
  std::vector<NativeFrame> frames_;
  AddressRange thread_stack_;
};

// The word at an address in a live thread's stack, whichever frame owns it now.
std::uintptr_t stack_word(std::uintptr_t address);

}  // namespace graphlint::recorder
