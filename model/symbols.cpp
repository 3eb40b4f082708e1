#include "model/symbols.h"

#include <algorithm>

#include "model/frameworks/framework.h"
#include "trace/error.h"

namespace graphlint::model {
namespace {

std::size_t bytes_of(const std::vector<events::Declaration>& declarations) {
  std::size_t bytes = 0;
  for (const events::Declaration& one : declarations) bytes += sizeof one + one.name.size() + one.type.size();
  return bytes;
}

}  // namespace

void Symbols::define(const events::NameDefined& name) {
  account_for(sizeof(std::string) + name.text.size());
  add(names_, name.text);
}

void Symbols::define(const events::FrameDefined& frame, const UserCode& user_code) {
  account_for(sizeof(Frame) + frame.function.size() + frame.file.size() + frame.module.size() + frame.package.size());
  add(frames_, Frame{frame, owner_of(frame, user_code)});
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
  Stack made = make_stack(std::move(frames));
  made.in_backward_pass |= stack.waiter != events::StackId::kNone;
  if (const Stack* starter = find(stack.starter);
      starter != nullptr && made.has_python &&
      std::ranges::count(made.frames, Frame::Owner::kUser, &Frame::owner) == 0) {
    for (const Frame* frame : starter->frames) {
      if (frame->owner != Frame::Owner::kUser || made.frames.size() == kMostFrames) continue;
      made.frames.push_back(frame);
      ++made.borrowed;
    }
    account_for(made.borrowed * sizeof(void*));
  }
  add(stacks_, std::move(made));
}

const Kernel& Symbols::define(const events::KernelDefined& kernel) {
  account_for(sizeof(Kernel) + kernel.name.size() + kernel.parameters.size() * sizeof(Parameter) +
              bytes_of(kernel.declarations));
  Kernel made = make_kernel(kernel);
  made.id = static_cast<events::KernelId>(kernels_.size() + 1);
  account_for(2 * made.full_name.size());
  return add(kernels_, std::move(made));
}

void Symbols::define(const events::OperatorDefined& op) {
  account_for(sizeof(Operator) + op.name.size() + op.overload.size() + bytes_of(op.arguments));
  Operator made{op.name, op.overload, op.arguments};
  for (const Framework* framework : all_frameworks()) {
    if (framework->read_operator != nullptr && framework->read_operator(made)) made.framework = framework;
  }
  add(operators_, std::move(made));
}

void Symbols::define(const events::LayoutDefined& layout) {
  account_for(sizeof(Layout) + layout.type.size() + 3 * sizeof(std::uint64_t) * layout.sizes.size());
  add(layouts_, Layout(layout));
}

const Scope& Symbols::intern(const Scope& scope) {
  const auto [entry, is_new] = scopes_.insert(scope);
  if (is_new) account_for(2 * sizeof(Scope));
  return *entry;
}

std::set<std::string> Symbols::user_files() const {
  std::set<std::string> files;
  for (const auto& frame : frames_) {
    if (frame->owner == Frame::Owner::kUser) files.insert(frame->file);
  }
  return files;
}

void Symbols::refuse_undefined() {
  throw DamagedTrace("an event refers to a name, stack, kernel, operator or layout that was never defined");
}

void Symbols::account_for(std::size_t bytes) {
  constexpr std::size_t kLimit = std::size_t{512} << 20;
  constexpr std::size_t kOverhead = 32;  // of the table and the heap
  if ((bytes_ += bytes + kOverhead) > kLimit)
    throw DamagedTrace("a process's names and stacks take more than the limit of 512 MiB");
}

}  // namespace graphlint::model
