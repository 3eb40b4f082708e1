// What a framework adds to a scenario's trace: operators, their tensors, modules and a compiler's declarations.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tests/support/scenario.h"

namespace graphlint::test {

using Direction = events::Declaration::Direction;

// A tensor of 4-byte items that begins where `buffer` does. With no sizes it is a vector that fills it.
struct View {
  Buffer buffer;
  std::vector<std::uint64_t> sizes{}, strides{};
  std::string type = "float32";
};

events::LayoutDefined layout_of(const View& view);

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
  bool is_integer = false;
};

class Framework {
 public:
  explicit Framework(Scenario& scenario) : scenario_(scenario) {}

  // Returns the call's number.
  std::uint64_t enter(const std::string& op, const std::vector<Operand>& operands,
                      const std::vector<NamedNumber>& numbers = {});
  void leave(const std::vector<View>& results = {});

  // An operator of one kernel, which has each operand as a word in a struct.
  NodeHandle run(const std::string& op, const std::vector<Operand>& operands, StreamHandle on = {}, Line line = {});

  // Empty texts leave all modules.
  void enter_module(const std::string& model, const std::string& path);
  void name(const View& view, const std::string& name);

  events::LayoutId layout_id(const View& view);

  events::StackId forward{};  // the call whose gradient the next operators compute

 private:
  events::Tensor tensor_of(const View& view, std::size_t argument);

  Scenario& scenario_;
  std::map<std::string, events::OperatorId> operators_;
  std::map<std::tuple<std::string, std::vector<std::uint64_t>, std::vector<std::uint64_t>>, events::LayoutId> layouts_;
  std::uint64_t calls_ = 0;
};

}  // namespace graphlint::test
