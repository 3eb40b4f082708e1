#include "analyzers/steps/step_log.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

StepAction::Operand step_operand(model::Address address, const model::Allocation& buffer, std::uint32_t argument) {
  return {address, buffer.number, address - buffer.begin, buffer.size, buffer.made, nullptr, argument};
}

// A compiler that inlines or unrolls gives one line several addresses.
std::size_t hash_of_line(const model::Frame& frame) {
  return frame.line != 0 ? boost::hash_value(std::tie(frame.file, frame.line)) : boost::hash_value(&frame);
}

// A struct's words may be padding, and a library's kernels have counters and workspaces of their own.
void describe_plain_work(const model::Action& action, StepAction& logged) {
  const bool is_from_library = action.call.has(&model::Stack::in_vendor_library) ||
                               (action.call.stack != nullptr && action.call.stack->framework != nullptr);
  logged.scalars = scalars_of_kernel(action);
  std::erase_if(logged.scalars,
                [&](const Scalar& scalar) { return is_from_library && is_in_struct(scalar, *action.kernel); });
  for (const model::Use& use : action.uses) {
    if (use.allocation && use.certainty >= model::Certainty::kArgument)
      logged.operands.push_back(step_operand(use.region.address, *use.allocation, use.offset));
    if (action.kernel == nullptr) logged.extents.push_back(use.region.width * use.region.height * use.region.depth);
  }
  if (action.kernel != nullptr)
    logged.extents = {action.grid.x, action.grid.y, action.grid.z, action.block.x, action.block.y, action.block.z};
}

}  // namespace

bool is_in_struct(const Scalar& scalar, const model::Kernel& kernel) {
  const model::Parameter& parameter = *kernel.parameter_at(scalar.argument);
  const bool is_number =
      parameter.type.empty() || !parameter.name.empty() ||
      model::is_any(parameter.type.substr(parameter.type.rfind(' ') + 1),
                    {"bool", "char", "short", "int", "long", "float", "double", "__half", "__nv_bfloat16"});
  return parameter.size > sizeof(model::Address) || !is_number;
}

void StepLogger::add(const model::Action& action, const model::Step& step, StepLog& log) {
  constexpr std::size_t kMostActions = 200'000;
  log.began = step.began.serial;
  log.is_cut_off |= log.actions.size() == kMostActions;
  if (log.is_cut_off) return;
  const model::OperatorCall* call = action.operator_call.get();
  if (call != nullptr && call->op->framework == nullptr) call = nullptr;
  if (call == nullptr || log.actions.empty() || log.actions.back().operator_call != call->number) {
    StepAction& logged = log.actions.emplace_back(StepAction{action.worker(), line_of(action.call, step)});
    call != nullptr ? describe_operator(*call, logged) : describe_plain_work(action, logged);
    logged.site = logged.line;
    boost::hash_combine(logged.site, action.scope);
    if (call == nullptr) boost::hash_combine(logged.site, action.kernel != nullptr ? action.kernel->short_name : "");
  }
  std::ranges::copy(std::exchange(log.new_buffers, {}), std::back_inserter(log.actions.back().written));
  for (const model::Use& use : action.uses) {
    if (use.allocation && use.could_write()) log.actions.back().written.push_back(use.allocation->number);
  }
}

// Without the step's callers, so that it does not matter where a call comes from.
std::size_t StepLogger::line_of(const model::Call& call, const model::Step& step) {
  const auto [known, is_new] = lines_.try_emplace({call.stack, step.began.stack});
  if (!is_new || call.stack == nullptr || step.began.stack == nullptr) return known->second;
  const auto &frames = call.stack->frames, &callers = step.began.stack->frames;
  const auto is_same = [](const model::Frame* one, const model::Frame* other) {
    return hash_of_line(*one) == hash_of_line(*other);
  };
  const auto inside = std::mismatch(frames.rbegin(), frames.rend(), callers.rbegin(), callers.rend(), is_same).first;
  std::for_each(inside, frames.rend(), [&call, &hash = known->second](const model::Frame* frame) {
    if (frame->is_users() || frame == call.stack->model_line) boost::hash_combine(hash, hash_of_line(*frame));
  });
  return known->second;
}

void StepLogger::describe_operator(const model::OperatorCall& call, StepAction& logged) const {
  logged.operator_call = call.number;
  logged.scalars = scalars_of_operator(call);
  std::erase_if(logged.scalars, [&call](const Scalar& scalar) {
    return std::ranges::count(call.op->generator_arguments, scalar.argument) != 0;
  });
  for (const model::Tensor& tensor : call.tensors) {
    const model::AllocationRef& buffer = memory_.find(tensor.address);
    logged.operands.push_back(buffer ? step_operand(tensor.address, *buffer, tensor.argument)
                                     : StepAction::Operand{.argument = tensor.argument});
    logged.operands.back().layout = tensor.layout;
  }
}

}  // namespace graphlint::analyzers
