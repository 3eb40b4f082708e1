#include "tests/support/operators.h"

#include <bit>

namespace graphlint::test {

events::LayoutDefined layout_of(const View& view) {
  events::LayoutDefined layout{view.type, sizeof(float), view.sizes, view.strides};
  if (view.sizes.empty()) layout.sizes = {view.buffer.size / layout.item_bytes};
  std::uint64_t items = 1;
  layout.strides.resize(layout.sizes.size());
  for (std::size_t axis = layout.sizes.size(); view.strides.empty() && axis-- > 0; items *= layout.sizes[axis])
    layout.strides[axis] = items;
  return layout;
}

std::uint64_t Framework::enter(const std::string& op, const std::vector<Operand>& operands,
                               const std::vector<NamedNumber>& numbers) {
  using Kind = events::Number::Kind;
  events::OperatorDefined defined{op};
  events::OperatorEntered entered{.call = ++calls_, .forward = forward};
  std::string schema = op;
  for (const Operand& operand : operands) {
    entered.tensors.push_back(tensor_of(operand.view, defined.arguments.size()));
    defined.arguments.push_back(
        {operand.name, "Tensor", operand.is_marked ? Direction::kReadWrite : Direction::kUnknown});
    schema.append(operand.is_marked ? "!" : " ").append(operand.name);
  }
  for (const NamedNumber& number : numbers) {
    entered.numbers.push_back(
        {number.is_integer ? Kind::kInteger : Kind::kReal,
         number.is_integer ? static_cast<std::uint64_t>(number.value) : std::bit_cast<std::uint64_t>(number.value),
         static_cast<std::uint32_t>(defined.arguments.size())});
    defined.arguments.push_back({number.name, "Scalar"});
    schema.append(",").append(number.name);
  }
  const auto [known, is_new] = operators_.try_emplace(schema, static_cast<events::OperatorId>(operators_.size() + 1));
  if (is_new) scenario_.write(defined);
  entered.op = known->second;
  scenario_.write(entered);
  return calls_;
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

events::LayoutId Framework::layout_id(const View& view) {
  const events::LayoutDefined layout = layout_of(view);
  const auto [known, is_new] = layouts_.try_emplace({layout.type, layout.sizes, layout.strides},
                                                    static_cast<events::LayoutId>(layouts_.size() + 1));
  if (is_new) scenario_.write(layout);
  return known->second;
}

events::Tensor Framework::tensor_of(const View& view, std::size_t argument) {
  const events::LayoutDefined layout = layout_of(view);
  const bool is_whole =
      view.strides.empty() && layout.sizes[0] * layout.strides[0] * layout.item_bytes == view.buffer.size;
  return {view.buffer.address, layout_id(view), static_cast<std::uint32_t>(argument), is_whole};
}

}  // namespace graphlint::test
