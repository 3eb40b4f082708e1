// What one call of the step did, in a form that can be compared with another call's.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analyzers/scalars.h"
#include "model/memory.h"
#include "model/observer.h"

namespace graphlint::analyzers {

// A framework's own operator with all of its work, or else one piece of work.
struct StepAction {
  // What the host learned from the GPU at its end.
  enum class Lesson : std::uint8_t { kNothing, kFlag, kValue, kShape };

  struct Operand {
    model::Address address = 0;
    std::uint64_t buffer = 0, offset = 0, buffer_size = 0;  // the allocation's number, and the place in it
    model::Call made;
    const model::Layout* layout = nullptr;  // of an operator's
    std::uint32_t argument = 0;             // the operator's, or the offset in the kernel's arguments
  };

  model::Worker worker;
  std::size_t line = 0;                          // a hash of the user's frames inside the step
  std::size_t site = 0;                          // of that, with the operator and its module, or the kernel
  std::optional<std::uint64_t> operator_call{};  // its number
  Lesson lesson{};
  std::vector<Scalar> scalars{};
  std::vector<Operand> operands{};
  std::vector<std::uint64_t> extents{};  // a kernel's grid and block, or the bytes of other work
  std::vector<std::uint64_t> written{};  // the buffers that it could write

  [[nodiscard]] bool is_backward() const { return worker.call.has(&model::Stack::in_backward_pass); }
};

// So it may be padding. Even a functor with no members has a byte.
bool is_in_struct(const Scalar& scalar, const model::Kernel& kernel);

struct StepLog {
  std::uint64_t began = 0;  // a serial
  std::vector<StepAction> actions;
  std::vector<StepAction> skipped;         // of earlier calls, at sites that this one lacks
  std::vector<std::uint64_t> new_buffers;  // since the latest work, and so the next work's results
  bool is_cut_off = false;                 // it had too many
};

class StepLogger {
 public:
  explicit StepLogger(const model::Memory& memory) : memory_(memory) {}

  void add(const model::Action& action, const model::Step& step, StepLog& log);
  [[nodiscard]] std::size_t line_of(const model::Call& call, const model::Step& step);

 private:
  void describe_operator(const model::OperatorCall& call, StepAction& logged) const;

  const model::Memory& memory_;
  std::map<std::pair<const model::Stack*, const model::Stack*>, std::size_t> lines_;
};

}  // namespace graphlint::analyzers
