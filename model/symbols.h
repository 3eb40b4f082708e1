// One process's names, frames, stacks, kernels and operators. Calls and nodes point into it, so it must outlive them.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/call.h"
#include "model/kernel.h"
#include "model/operator.h"
#include "model/user_code.h"

namespace graphlint::model {

class Symbols {
 public:
  void define(const events::NameDefined& name);
  void define(const events::FrameDefined& frame, const UserCode& user_code);
  void define(const events::StackDefined& stack);
  const Kernel& define(const events::KernelDefined& kernel);
  void define(const events::OperatorDefined& op);
  void define(const events::LayoutDefined& layout);
  const Scope& intern(const Scope& scope);

  // Null for id 0. An id that was never defined means a damaged trace.
  [[nodiscard]] const std::string* find(events::NameId id) const { return find_in(names_, id); }
  [[nodiscard]] const Stack* find(events::StackId id) const { return find_in(stacks_, id); }
  [[nodiscard]] const Kernel* find(events::KernelId id) const { return find_in(kernels_, id); }
  [[nodiscard]] const Operator* find(events::OperatorId id) const { return find_in(operators_, id); }
  [[nodiscard]] const Layout* find(events::LayoutId id) const { return find_in(layouts_, id); }

  // The files in which the user's frames lie.
  [[nodiscard]] std::set<std::string> user_files() const;

 private:
  template <class T>
  using Table = std::vector<std::unique_ptr<const T>>;

  template <class T>
  static const T& add(Table<T>& table, T value) {
    return *table.emplace_back(std::make_unique<const T>(std::move(value)));
  }
  template <class T, class Id>
  static const T* find_in(const Table<T>& table, Id id) {
    const auto number = static_cast<std::size_t>(id);
    if (number > table.size()) refuse_undefined();
    return number != 0 ? table[number - 1].get() : nullptr;
  }
  [[noreturn]] static void refuse_undefined();
  void account_for(std::size_t bytes);

  Table<std::string> names_;
  Table<Frame> frames_;
  Table<Stack> stacks_;
  Table<Kernel> kernels_;
  Table<Operator> operators_;
  Table<Layout> layouts_;
  std::set<Scope> scopes_;
  std::size_t bytes_ = 0;
};

}  // namespace graphlint::model
