// A few of PyTorch's operators on the machine, so that a test reads like the script that it stands for.
#pragma once

#include <random>

#include "tests/support/machine.h"

namespace graphlint::test {

// `count` rows, from row `first`.
View rows_of(const View& view, std::uint64_t count, std::uint64_t first = 0);

// Between 1 and 2, and the same for the same seed.
std::vector<float> sample(std::uint64_t count, unsigned seed);

class Tensors : public Machine {
 public:
  using Machine::Machine;
  using Function = std::function<float(float self, float other)>;

  void upload(const View& to, const std::vector<float>& items, Line line = {});
  std::vector<float> download(const View& from, Line line = {});
  void copy_to(const View& to, const View& from, Line line = {});
  View clone(const View& from, Line line = {});

  // A new tensor, uploaded from sample().
  View given(const std::vector<std::uint64_t>& sizes, unsigned seed, Line line = {});

  // Item by item. A smaller `other` is repeated.
  View map(const std::string& op, const View& self, const View& other, const Function& function, Line line = {});
  View map(const std::string& op, const View& self, const NamedNumber& other, const Function& function, Line line = {});
  void update(const std::string& op, const View& self, const View& other, const Function& function, Line line = {});

  View add(const View& self, const View& other, Line line = {}) {
    return map("aten::add", self, other, std::plus(), line);
  }
  View mul(const View& self, const View& other, Line line = {}) {
    return map("aten::mul", self, other, std::multiplies(), line);
  }
  View div(const View& self, const View& other, Line line = {}) {
    return map("aten::div", self, other, std::divides(), line);
  }
  View mul(const View& self, double factor, Line line = {}) {
    return map("aten::mul", self, NamedNumber{"other", factor}, std::multiplies(), line);
  }
  void accumulate(const View& self, const View& other, Line line = {}) {
    update("aten::add_", self, other, std::plus(), line);
  }
  void fill(const View& self, float value, Line line = {});

  View sum_of_rows(const View& self, Line line = {});
  View argmax(const View& self, Line line = {});  // of each row
  View equals(const View& self, const View& other, Line line = {});
  View rand_like(const View& self, Line line = {});
  void put_rows(const View& self, const View& indices, const View& values, Line line = {});
  View take_rows(const View& self, const View& indices, Line line = {});

 private:
  std::mt19937 generator_{has_graphs ? 1U : 2U};
  Buffer staging_ = allocate(1 << 20, MemoryKind::kPinned);
};

}  // namespace graphlint::test
