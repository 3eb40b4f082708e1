#include "model/operators.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

// No operator allocates so many, unless its end was lost.
constexpr std::size_t kMostBlocks = 1 << 14;

}  // namespace

void Operators::on(const events::OperatorEntered& entered) {
  const Operator* op = symbols_.find(entered.op);
  if (op == nullptr) throw DamagedTrace("a call names no operator");
  const auto check = [op](std::uint32_t argument) {
    if (argument >= op->arguments.size()) throw DamagedTrace("an operator is given an argument that it does not have");
  };
  latest_call_ = entered.call != 0 ? entered.call : latest_call_ + entered.call_step;
  OperatorCall call{op,
                    latest_call_,
                    {},
                    entered.numbers,
                    op->framework != nullptr && !entered.has_opaque,
                    symbols_.find(entered.forward)};
  call.tensors.reserve(entered.tensors.size());
  for (const events::Tensor& tensor : entered.tensors) {
    check(tensor.argument);
    if (const Layout* layout = symbols_.find(tensor.layout))
      call.tensors.push_back({tensor.address, layout, tensor.argument});
  }
  for (const events::Number& number : entered.numbers) check(number.argument);

  Current& current = threads_[calls_.thread()];
  current.call = std::make_shared<const OperatorCall>(std::move(call));
  current.by_address.clear();
  current.longest = 0;
  for (const Tensor& tensor : current.call->tensors) {
    current.by_address.push_back(&tensor);
    current.longest = std::max(current.longest, tensor.layout->span());
  }
  std::ranges::stable_sort(current.by_address, {}, &Tensor::address);
  current.blocks = entered.blocks;
  current.scope.op = op;
}

void Operators::on(const events::OperatorLeft& /*left*/) {
  Current& current = threads_[calls_.thread()];
  current.call = nullptr;
  current.scope.op = nullptr;
}

void Operators::on(const events::ModuleEntered& entered) {
  Scope& scope = threads_[calls_.thread()].scope;
  scope.model = symbols_.find(entered.model);
  scope.module = symbols_.find(entered.path);
}

void Operators::on(const events::Allocated& allocated) {
  if (!current().call || allocated.kind != MemoryKind::kBlock) return;
  std::vector<Address>& blocks = threads_[calls_.thread()].blocks;
  if (blocks.size() < kMostBlocks) blocks.push_back(allocated.address);
}

const Operators::Current& Operators::look_up() const {
  const auto found = threads_.find(calls_.thread());
  return found != threads_.end() ? found->second : nothing_;
}

const Scope* Operators::intern_scope(const std::string* range) const {
  Scope scope = current().scope;
  scope.range = range;
  return scope != Scope{} ? &symbols_.intern(scope) : nullptr;
}

}  // namespace graphlint::model
