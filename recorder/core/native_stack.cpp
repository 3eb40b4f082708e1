#include "recorder/core/native_stack.h"

#include <pthread.h>
#include <unwind.h>

#include <algorithm>

#include "recorder/core/flat_map.h"

namespace graphlint::recorder {
namespace {

constexpr std::size_t kMaxSteps = 1 << 19;

// Gives `visit` each frame and the address at which it ends, innermost first, for as long as it returns true.
template <class Visit>
void unwind(Visit visit) {
  struct Walk {
    Visit& visit;
    std::uintptr_t frame_begin;
  } start{visit, 0};
  const auto step = [](_Unwind_Context* context, void* state) {
    Walk& walk = *static_cast<Walk*>(state);
    const std::uintptr_t address = without_signature(_Unwind_GetIP(context));
    if (address == 0) return _URC_END_OF_STACK;
    const NativeFrame frame{return_address_slot(context, walk.frame_begin), address};
    walk.frame_begin = _Unwind_GetCFA(context);
    return walk.visit(frame, walk.frame_begin) ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &start);
}

}  // namespace

// A frame's variables may lie on either side of its slot.
std::optional<NativeFrame> NativeUnwinder::frame_that_holds(std::uintptr_t address) {
  std::optional<NativeFrame> holder;
  unwind([&](NativeFrame frame, std::uintptr_t end) {
    if (end > address) holder = frame;
    return !holder;
  });
  return holder;
}

AddressRange NativeUnwinder::thread_stack() {
  if (pthread_attr_t attributes; thread_stack_.end == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    thread_stack_ = {reinterpret_cast<std::uintptr_t>(lowest), reinterpret_cast<std::uintptr_t>(lowest) + size};
  }
  return thread_stack_;
}

[[gnu::noinline]] std::span<const NativeFrame> NativeUnwinder::frames(AddressRange stop) {
  const auto base = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (!repeats(base)) find_frames(base, stop);
  return {frames_.data(), frame_count_};
}

[[gnu::noinline]] void NativeUnwinder::find_frames(std::uintptr_t base, AddressRange stop) {
  recognised_at_ = 0;
  // A coroutine's or a signal handler's stack has no known end, so reading ahead in it is not safe.
  const bool bounded = thread_stack_.contains(base) || thread_stack().contains(base);
  if (bounded && recognise(base)) return;
  frame_count_ = hash_ = 0;
  unwind([&](NativeFrame frame, std::uintptr_t /*end*/) {
    if (frame_count_ == 0 && frame.slot <= base) return true;
    frames_[frame_count_++] = frame;
    hash_ = mix_hash(hash_, frame.return_address) | 1U;
    return frame_count_ < kMaxFrames && !stop.contains(frame.return_address);
  });
  if (bounded) remember(base);
}

// A loop makes the same call again and again, and this touches less memory than the trie.
bool NativeUnwinder::repeats(std::uintptr_t base) const {
  const auto is_intact = [](NativeFrame frame) { return return_address_at(frame.slot) == frame.return_address; };
  return base == recognised_at_ && std::ranges::all_of(std::span(frames_.data(), frame_count_), is_intact);
}

bool NativeUnwinder::recognise(std::uintptr_t base) {
  std::size_t count = 0;
  const std::uintptr_t room = thread_stack_.end - base;
  const auto matches = [&](const Step& step) {
    return step.offset < room && return_address_at(base + step.offset) == step.return_address;
  };
  Step* parent = steps_.data();
  while (parent->hash == 0) {
    std::uint32_t* link = &parent->first_child;
    while (*link != 0 && !matches(steps_[*link])) link = &steps_[*link].next_sibling;
    const std::uint32_t found = *link;
    if (found == 0) return false;
    Step& step = steps_[found];
    if (link != &parent->first_child) {  // hot callers come first
      *link = step.next_sibling;
      step.next_sibling = parent->first_child;
      parent->first_child = found;
    }
    frames_[count++] = {base + step.offset, step.return_address};
    parent = &step;
  }
  frame_count_ = count;
  hash_ = parent->hash;
  recognised_at_ = base;
  return true;
}

void NativeUnwinder::remember(std::uintptr_t base) {
  const auto is_plain_call = [&](NativeFrame frame) {
    return frame.slot > base && frame.slot < thread_stack_.end && frame.slot - base <= UINT32_MAX &&
           return_address_at(frame.slot) == frame.return_address;
  };
  const std::span<const NativeFrame> frames(frames_.data(), frame_count_);
  if (frames.empty() || !std::ranges::all_of(frames, is_plain_call)) return;
  if (steps_.size() > kMaxSteps) steps_.assign(1, {});
  std::uint32_t parent = 0;
  for (const NativeFrame& frame : frames) {
    const auto offset = static_cast<std::uint32_t>(frame.slot - base);
    std::uint32_t child = steps_[parent].first_child;
    while (child != 0 && (steps_[child].offset != offset || steps_[child].return_address != frame.return_address)) {
      child = steps_[child].next_sibling;
    }
    if (child == 0) {
      child = static_cast<std::uint32_t>(steps_.size());
      steps_.push_back({frame.return_address, offset, 0, steps_[parent].first_child});
      steps_[parent].first_child = child;
    }
    parent = child;
  }
  steps_[parent].hash = hash_;
}

}  // namespace graphlint::recorder
