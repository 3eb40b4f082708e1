// The operator and the module that each thread is in.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "model/calls.h"

namespace graphlint::model {

class Operators {
 public:
  struct Current {
    std::shared_ptr<const OperatorCall> call;  // null between operators
    std::vector<const Tensor*> by_address;     // its tensors
    std::uint64_t longest = 0;                 // of their spans
    std::vector<Address> blocks;               // that it has allocated
    Scope scope;
  };

  Operators(const Calls& calls, Symbols& symbols) : calls_(calls), symbols_(symbols) {}

  void on(const events::OperatorEntered& entered);
  void on(const events::OperatorLeft& left);
  void on(const events::ModuleEntered& entered);
  void on(const events::Allocated& allocated);
  void on(const events::ThreadEnded& ended) { threads_.erase(ended.thread); }

  // Of the present thread.
  [[nodiscard]] const Current& current() const { return threads_.empty() ? nothing_ : look_up(); }

  // Null if there is nothing to say.
  [[nodiscard]] const Scope* scope(const std::string* range = nullptr) const {
    return threads_.empty() && range == nullptr ? nullptr : intern_scope(range);
  }

 private:
  [[nodiscard]] const Current& look_up() const;
  [[nodiscard]] const Scope* intern_scope(const std::string* range) const;

  const Calls& calls_;
  Symbols& symbols_;
  std::unordered_map<events::ThreadId, Current> threads_;
  const Current nothing_{};
  std::uint64_t latest_call_ = 0;
};

}  // namespace graphlint::model
