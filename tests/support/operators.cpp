#include "tests/support/operators.h"

#include <bit>

namespace graphlint::test {

void Framework::enter(const std::string& op, const std::vector<Operand>& operands,
                      const std::vector<NamedNumber>& numbers) {
  events::OperatorDefined defined{op};
  ++operators_;
  events::OperatorEntered entered{events::OperatorId{operators_}, operators_};
  for (const Operand& operand : operands) {
    entered.tensors.push_back(tensor_of(operand.view, defined.arguments.size()));
    defined.arguments.push_back(
        {operand.name, "Tensor", operand.is_marked ? Direction::kReadWrite : Direction::kUnknown});
  }
  for (const NamedNumber& number : numbers) {
    entered.numbers.push_back({events::Number::Kind::kReal, std::bit_cast<std::uint64_t>(number.value),
                               static_cast<std::uint32_t>(defined.arguments.size())});
    defined.arguments.push_back({number.name, "Scalar"});
  }
  scenario_.write(defined);
  scenario_.write(entered);
}

void Framework::leave(const std::vector<View>& results) {
  events::OperatorLeft left;
  for (const View& view : results) left.results.push_back(tensor_of(view, left.results.size()));
  scenario_.write(left);
}

NodeHandle Framework::run(const std::string& op, const std::vector<Operand>& operands, StreamHandle on, Line line) {
  std::vector<Argument> words;
  words.reserve(operands.size());
  for (const Operand& operand : operands) words.push_back(in_struct(operand.view.buffer));
  enter(op, operands);
  const NodeHandle node = scenario_.issue(scenario_.kernel("elementwise", words), on, line);
  leave();
  return node;
}

void Framework::enter_module(const std::string& model, const std::string& path) {
  const auto id_of = [this](const std::string& text) {
    return text.empty() ? events::NameId::kNone : scenario_.intern(text);
  };
  scenario_.write(events::ModuleEntered{id_of(model), id_of(path)});
}

void Framework::name(const View& view, const std::string& name) {
  scenario_.write(events::TensorNamed{tensor_of(view, 0), scenario_.intern(name)});
}

events::Tensor Framework::tensor_of(const View& view, std::size_t argument) {
  constexpr std::uint32_t kItem = sizeof(float);
  events::LayoutDefined layout{"float32", kItem, view.sizes, view.strides};
  if (view.sizes.empty()) layout.sizes = {view.buffer.size / kItem};
  std::uint64_t items = 1;
  layout.strides.resize(layout.sizes.size());
  for (std::size_t axis = layout.sizes.size(); view.strides.empty() && axis-- > 0; items *= layout.sizes[axis])
    layout.strides[axis] = items;
  scenario_.write(layout);
  return {view.buffer.address, events::LayoutId{++layouts_}, static_cast<std::uint32_t>(argument),
          items * kItem == view.buffer.size};
}

}  // namespace graphlint::test
