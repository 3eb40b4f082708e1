#include "model/symbols.h"

#include "trace/error.h"

namespace graphlint::model {

void Symbols::define(const events::NameDefined& name) {
  account_for(sizeof(std::string) + name.text.size());
  names_.push_back(name.text);
}

void Symbols::define(const events::FrameDefined& frame, const UserCode& user_code) {
  account_for(sizeof(Frame) + frame.function.size() + frame.file.size() + frame.module.size() + frame.package.size());
  frames_.push_back({frame, owner_of(frame, user_code)});
}

void Symbols::define(const events::StackDefined& stack) {
  constexpr std::size_t kMostFrames = 4096;
  std::vector<const Frame*> frames;
  for (const events::FrameId id : stack.frames) {
    if (const Frame* frame = find_in(frames_, id)) frames.push_back(frame);
  }
  if (const Stack* waiter = find(stack.waiter))
    frames.insert(frames.end(), waiter->frames.begin(), waiter->frames.end());
  frames.resize(std::min(frames.size(), kMostFrames));
  frames.shrink_to_fit();
  account_for(sizeof(Stack) + frames.size() * sizeof(void*));
  Stack& made = stacks_.emplace_back(make_stack(std::move(frames)));
  made.in_backward_pass |= stack.waiter != events::StackId::kNone;
}

const Kernel& Symbols::define(const events::KernelDefined& kernel) {
  account_for(sizeof(Kernel) + kernel.name.size() + kernel.parameters.size() * sizeof(Parameter));
  const Kernel& made = kernels_.emplace_back(make_kernel(kernel));
  account_for(2 * made.full_name.size());
  return made;
}

void Symbols::refuse_undefined() {
  throw DamagedTrace("an event refers to a name, stack or kernel that was never defined");
}

void Symbols::account_for(std::size_t bytes) {
  constexpr std::size_t kLimit = std::size_t{512} << 20;
  if ((bytes_ += bytes) > kLimit)
    throw DamagedTrace("a process's names and stacks take more than the limit of 512 MiB");
}

}  // namespace graphlint::model
