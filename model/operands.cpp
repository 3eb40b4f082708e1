#include "model/operands.h"

#include <algorithm>
#include <unordered_set>

#include "model/frameworks/framework.h"
#include "model/memory.h"

namespace graphlint::model {
namespace {

using Word = events::KernelLaunched::Word;
using Direction = events::Declaration::Direction;

// Views of one buffer can interleave, so those that begin at the address come before those that merely span it.
std::vector<const Tensor*> tensors_at(const Operators::Current& current, Address address) {
  std::vector<const Tensor*> found;
  const auto after = std::ranges::upper_bound(current.by_address, address, {}, &Tensor::address);
  for (auto next = std::make_reverse_iterator(after); next != current.by_address.rend(); ++next) {
    const Tensor& tensor = **next;
    if (address - tensor.address >= current.longest) break;
    if (tensor.address != address && !found.empty() && found.front()->address == address) break;
    if (address - tensor.address < tensor.layout->span()) found.push_back(&tensor);
  }
  return found;
}

void name_operand(Touch& touch, const Tensor& tensor) {
  touch.certainty = Certainty::kOperand;
  touch.argument = static_cast<std::uint8_t>(std::min<std::uint32_t>(tensor.argument, Touch::kNoArgument));
  touch.layout = tensor.layout;
}

void add_operand(const OperatorCall& call, const Tensor& tensor, Word word, const AllocationRef& allocation,
                 std::vector<Use>& uses) {
  const events::Declaration& declared = call.op->arguments[tensor.argument];
  Use use{{.region = tensor.layout->region_at(tensor.address),
           .extent = declared.is_indexed ? Extent::kWithin : Extent::kExact,
           .offset = word.offset},
          allocation};
  name_operand(use, tensor);
  const auto add = [&](Access access) {
    use.access = access;
    uses.push_back(use);
  };
  if (declared.direction == Direction::kUnknown) {
    const Access access = call.op->framework->access_in(call, declared);
    if (access == Access::kWrite) add(Access::kRead);
    add(access);
  }
  if (declared.direction == Direction::kRead || declared.direction == Direction::kReadWrite) add(Access::kRead);
  if (declared.direction == Direction::kWrite || declared.direction == Direction::kReadWrite) add(Access::kWrite);
}

// Returns the words that point at none of the tensors.
std::vector<Word> bind_tensors(const Memory& memory, const Operators::Current& current, std::span<const Word> words,
                               std::vector<Use>& uses) {
  const OperatorCall& call = *current.call;
  std::vector<Word> others;
  std::vector<bool> is_bound(call.tensors.size());
  for (const Word word : words) {
    const std::vector<const Tensor*> tensors = tensors_at(current, word.value);
    const AllocationRef* allocation =
        tensors.empty() ? nullptr : resolve(memory, word.value, Certainty::kOperand, Pageable::kIgnore);
    if (allocation == nullptr || !*allocation) {
      others.push_back(word);
      continue;
    }
    for (const Tensor* tensor : tensors) {
      auto was_bound = is_bound[static_cast<std::size_t>(tensor - call.tensors.data())];
      if (!was_bound) add_operand(call, *tensor, word, *allocation, uses);
      was_bound = true;
    }
  }
  return others;
}

// Someone else's operator says that a word is a tensor, and which may change, but not how much of it.
void confirm(const Operators::Current& current, Use& use) {
  const std::vector<const Tensor*> tensors = tensors_at(current, use.region.address);
  if (tensors.empty() || use.allocation->is_pageable()) return;
  name_operand(use, *tensors.front());
  const auto is_written = [&](const Tensor* tensor) {
    return current.call->op->arguments[tensor->argument].direction >= Direction::kWrite;
  };
  if (use.access == Access::kUnknown && std::ranges::any_of(tensors, is_written)) use.access = Access::kMayWrite;
}

bool is_kept_by_framework(const Allocation& allocation) {
  return allocation.made.has(&Stack::makes_workspace) || allocation.made.has(&Stack::in_graph_machinery);
}

// A result or a temporary, which the operator has to fill before anything can read it.
bool is_made_by(const Operators::Current& current, const Allocation& allocation) {
  return allocation.kind == MemoryKind::kBlock && !allocation.released && !is_kept_by_framework(allocation) &&
         std::ranges::find(current.blocks, allocation.begin) != current.blocks.end();
}

void take_whole_block(Use& use) {
  use.region = {use.allocation->begin, use.allocation->size};
  use.access = use.access == Access::kRead ? Access::kRead : Access::kWrite;
  use.certainty = Certainty::kOperand;
  use.extent = Extent::kExact;
}

// With more tensors than a kernel has room for, an operator uploads a table of their addresses.
void bind_through_table(const Memory& memory, const Operators::Current& current, std::vector<Use>& uses) {
  const auto table = std::ranges::find_if(uses, [&current](const Use& use) {
    return use.allocation->traffic.has_upload && is_made_by(current, *use.allocation);
  });
  if (table == uses.end()) return;
  const std::uint32_t offset = table->offset;
  std::unordered_set<Address> bound;
  for (const Use& use : uses) bound.insert(use.region.address);
  for (const Tensor& tensor : current.call->tensors) {
    const AllocationRef* allocation = resolve(memory, tensor.address, Certainty::kOperand, Pageable::kIgnore);
    if (allocation != nullptr && *allocation && !(*allocation)->is_host() && !bound.contains(tensor.address))
      add_operand(*current.call, tensor, {offset, tensor.address}, *allocation, uses);
  }
}

// An operator takes no tensors but those that it is given. A library may have memory of its own, which is no block.
bool is_leftover(const Use& use) {
  return use.certainty <= Certainty::kWord && use.allocation->kind == MemoryKind::kBlock &&
         !is_kept_by_framework(*use.allocation);
}

}  // namespace

void bind_operands(const Memory& memory, const Kernel& kernel, const Operators::Current& current,
                   std::span<const Word> words, Pageable pageable, std::vector<Use>& uses) {
  if (current.call->op->framework == nullptr) {
    bind_kernel(memory, kernel, words, pageable, uses);
    for (Use& use : uses) confirm(current, use);
    return;
  }
  const std::vector<Word> others = bind_tensors(memory, current, words, uses);
  bind_kernel(memory, kernel, others, pageable, uses);
  for (Use& use : uses) {
    if (use.certainty != Certainty::kOperand && is_made_by(current, *use.allocation)) take_whole_block(use);
  }
  if (current.call->is_complete) std::erase_if(uses, is_leftover);
  bind_through_table(memory, current, uses);
}

}  // namespace graphlint::model
