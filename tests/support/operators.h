// What a framework adds to a scenario's trace: operators, their tensors, modules and a compiler's declarations.
#pragma once

#include <string>
#include <vector>

#include "tests/support/scenario.h"

namespace graphlint::test {

using Direction = events::Declaration::Direction;

// A float32 tensor that begins where `buffer` does. With no sizes it is a vector that fills it.
struct View {
  Buffer buffer;
  std::vector<std::uint64_t> sizes{}, strides{};
};

struct Operand {
  std::string name;
  View view;
  bool is_marked = false;  // as written, in the schema
};
inline Operand input(std::string name, View view) { return {std::move(name), std::move(view)}; }
inline Operand output(std::string name, View view) { return {std::move(name), std::move(view), true}; }

struct NamedNumber {
  std::string name;
  double value = 0;
};

class Framework {
 public:
  explicit Framework(Scenario& scenario) : scenario_(scenario) {}

  void enter(const std::string& op, const std::vector<Operand>& operands, const std::vector<NamedNumber>& numbers = {});
  void leave(const std::vector<View>& results = {});

  // An operator of one kernel, which has each operand as a word in a struct.
  NodeHandle run(const std::string& op, const std::vector<Operand>& operands, StreamHandle on = {}, Line line = {});

  // Empty texts leave all modules.
  void enter_module(const std::string& model, const std::string& path);
  void name(const View& view, const std::string& name);

 private:
  events::Tensor tensor_of(const View& view, std::size_t argument);

  Scenario& scenario_;
  std::uint32_t operators_ = 0, layouts_ = 0;
};

}  // namespace graphlint::test
