#include "tests/support/tensors.h"

#include <algorithm>

namespace graphlint::test {
namespace {

void combine(std::span<float> result, std::span<const float> self, std::span<const float> other,
             const Tensors::Function& function) {
  for (std::size_t at = 0; at < result.size(); ++at) result[at] = function(self[at], other[at % other.size()]);
}

}  // namespace

View rows_of(const View& view, std::uint64_t count, std::uint64_t first) {
  const std::uint64_t row_bytes = view.buffer.size / view.sizes[0];
  View part = view;
  part.buffer = view.buffer.part(first * row_bytes, count * row_bytes);
  part.sizes[0] = count;
  return part;
}

std::vector<float> sample(std::uint64_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<float> items(count);
  for (float& item : items) item = std::uniform_real_distribution<float>(1, 2)(generator);
  return items;
}

void Tensors::upload(const View& to, const std::vector<float>& items, Line line) {
  perform(
      copy(to.buffer, staging_), {{to, Role::kWritten}},
      [=, this] { std::ranges::copy(items, this->items(to).begin()); }, line);
}

std::vector<float> Tensors::download(const View& from, Line line) {
  perform(
      copy(staging_, from.buffer), {{from, Role::kRead}}, [] {}, line);
  return {items(from).begin(), items(from).end()};
}

void Tensors::copy_to(const View& to, const View& from, Line line) {
  perform(
      copy(to.buffer, from.buffer), {{from, Role::kRead}, {to, Role::kWritten}},
      [=, this] { std::ranges::copy(items(from), items(to).begin()); }, line);
}

View Tensors::clone(const View& from, Line line) {
  View result = make(from.sizes, from.type, line);
  copy_to(result, from, line);
  return result;
}

View Tensors::given(const std::vector<std::uint64_t>& sizes, unsigned seed, Line line) {
  View result = make(sizes, "float32", line);
  upload(result, sample(items(result).size(), seed), line);
  return result;
}

View Tensors::map(const std::string& op, const View& self, const View& other, const Function& function, Line line) {
  View result = make(self.sizes, self.type, line);
  operate(
      op, {input("self", self), input("other", other)}, {}, {result},
      [=, this] { combine(items(result), items(self), items(other), function); }, line);
  return result;
}

View Tensors::map(const std::string& op, const View& self, const NamedNumber& other, const Function& function,
                  Line line) {
  View result = make(self.sizes, self.type, line);
  const auto number = static_cast<float>(other.value);
  operate(
      op, {input("self", self)}, {other}, {result},
      [=, this] {
        combine(items(result), items(self), {&number, 1}, function);
      },
      line);
  return result;
}

void Tensors::update(const std::string& op, const View& self, const View& other, const Function& function, Line line) {
  operate(
      op, {output("self", self), input("other", other)}, {}, {},
      [=, this] { combine(items(self), items(self), items(other), function); }, line);
}

void Tensors::fill(const View& self, float value, Line line) {
  operate(
      "aten::fill_", {output("self", self)}, {{"value", value}}, {},
      [=, this] { std::ranges::fill(items(self), value); }, line);
}

View Tensors::sum_of_rows(const View& self, Line line) {
  View result = make({1, self.sizes[1]}, self.type, line);
  const auto body = [=, this] {
    std::ranges::fill(items(result), 0.0F);
    for (std::uint64_t row = 0; row < self.sizes[0]; ++row)
      combine(items(result), items(result), items(rows_of(self, 1, row)), std::plus());
  };
  operate("aten::sum", {input("self", self)}, {}, {result}, body, line);
  return result;
}

View Tensors::argmax(const View& self, Line line) {
  View result = make({self.sizes[0]}, "int32", line);
  const auto body = [=, this] {
    for (std::uint64_t row = 0; row < self.sizes[0]; ++row) {
      const std::span<float> all = items(rows_of(self, 1, row));
      items(result)[row] = static_cast<float>(std::ranges::max_element(all) - all.begin());
    }
  };
  operate("aten::argmax", {input("self", self)}, {}, {result}, body, line);
  return result;
}

View Tensors::equals(const View& self, const View& other, Line line) {
  View result = make(self.sizes, "bool", line);
  operate(
      "aten::eq", {input("self", self), input("other", other)}, {}, {result},
      [=, this] { combine(items(result), items(self), items(other), std::equal_to()); }, line);
  return result;
}

View Tensors::rand_like(const View& self, Line line) {
  View result = make(self.sizes, self.type, line);
  const auto body = [=, this] {
    std::ranges::copy(sample(items(result).size(), static_cast<unsigned>(generator_())), items(result).begin());
  };
  operate("aten::uniform_", {output("self", result)}, {{"generator"}}, {}, body, line);
  return result;
}

void Tensors::put_rows(const View& self, const View& indices, const View& values, Line line) {
  const auto body = [=, this] {
    for (std::uint64_t row = 0; row < indices.sizes[0]; ++row) {
      std::ranges::copy(items(rows_of(values, 1, row)),
                        items(rows_of(self, 1, static_cast<std::uint64_t>(items(indices)[row]))).begin());
    }
  };
  operate("aten::index_put_", {output("self", self), input("indices", indices), input("values", values)}, {}, {}, body,
          line);
}

View Tensors::take_rows(const View& self, const View& indices, Line line) {
  View result = make({indices.sizes[0], self.sizes[1]}, self.type, line);
  const auto body = [=, this] {
    for (std::uint64_t row = 0; row < indices.sizes[0]; ++row) {
      std::ranges::copy(items(rows_of(self, 1, static_cast<std::uint64_t>(items(indices)[row]))),
                        items(rows_of(result, 1, row)).begin());
    }
  };
  operate("aten::index", {input("self", self), input("indices", indices)}, {}, {result}, body, line);
  return result;
}

}  // namespace graphlint::test
