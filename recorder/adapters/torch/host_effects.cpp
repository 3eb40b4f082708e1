#include "recorder/adapters/torch/host_effects.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <string_view>
#include <vector>

#include "recorder/adapters/torch/schemas.h"
#include "recorder/adapters/torch/tensors.h"
#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/steps.h"

namespace graphlint::recorder::torch {
namespace {

struct HostTensor {
  TensorFacts facts;
  std::uint32_t argument = 0;
};

struct ThreadsHostTensors {
  std::vector<std::pair<events::Address, events::Address>> inputs;  // of the present operator
  std::map<events::Address, events::Address> temporaries;           // apart from each other
  std::vector<HostTensor> listed;

  [[nodiscard]] bool is_temporary(events::Address address) const {
    const auto after = temporaries.upper_bound(address);
    return after != temporaries.begin() && address < std::prev(after)->second;
  }
};

// A program may repeat such a write by hand at each replay. A few of those show that it does.
struct WrittenInCaptures {
  static constexpr std::size_t kMostTensors = 1024, kLaterWrites = 64;
  std::map<events::Address, std::size_t> writes_left;
};

constinit std::atomic<bool> has_written_in_capture = false;

// False if there are others too.
bool list_host_tensors(std::span<const Value> values, std::vector<HostTensor>& tensors) {
  tensors.clear();
  bool has_others = false;
  for (std::uint32_t argument = 0; argument < values.size(); ++argument) {
    const auto add = [&](const Value& value) {
      const TensorFacts facts = read_tensor(value.tensor());
      has_others |= facts.kind == TensorFacts::Kind::kDevice || facts.kind == TensorFacts::Kind::kOpaque;
      if (facts.kind == TensorFacts::Kind::kHost) tensors.push_back({facts, argument});
    };
    add(values[argument]);
    std::ranges::for_each(values[argument].items(), add);
  }
  return !has_others;
}

bool is_worth_logging(events::Address address) {
  const bool is_capturing = this_thread_is_capturing();
  if ((is_capturing || steps::is_open()) && thread_state<ThreadsHostTensors>().is_temporary(address)) return false;
  if (steps::is_open() && !is_capturing) return true;
  if (is_capturing) {
    const std::lock_guard lock(recorder_mutex());
    auto& known = process_state<WrittenInCaptures>().writes_left;
    if (known.size() < WrittenInCaptures::kMostTensors) known[address] = WrittenInCaptures::kLaterWrites;
    return has_written_in_capture = true;
  }
  const std::lock_guard lock(recorder_mutex());
  auto& known = process_state<WrittenInCaptures>().writes_left;
  const auto found = known.find(address);
  if (found == known.end()) return false;
  if (--found->second == 0) known.erase(found);
  return true;
}

}  // namespace

void note_host_inputs(const Record& record) {
  if (!any_capture_is_open() && !has_written_in_capture.load(std::memory_order_relaxed) && !steps::is_open()) return;
  ThreadsHostTensors& mine = thread_state<ThreadsHostTensors>();
  const bool is_on_host = list_host_tensors(inputs_of(record), mine.listed);
  mine.inputs.clear();
  for (const HostTensor& tensor : mine.listed)
    mine.inputs.emplace_back(tensor.facts.address, tensor.facts.address + span_of(tensor.facts));
  const KnownOperator* op = is_on_host && !mine.listed.empty() ? operator_of(record) : nullptr;
  if (op == nullptr || op->definition.arguments.size() != inputs_of(record).size()) return;
  for (const auto& [facts, argument] : mine.listed) {
    if (op->definition.arguments[argument].direction != events::Declaration::Direction::kReadWrite ||
        !is_worth_logging(facts.address))
      continue;
    events::HostTensorWritten written{{.stack = current_stack()}, op->id, event_of(facts, argument)};
    for (const auto& [begin, end] : mine.inputs) written.operands.push_back(begin);
    log(written);
  }
}

// A result that lies in an input is a view of it, unless that input has just been made from Python's data.
void note_host_results(const Record& record) {
  if (!any_capture_is_open() && !steps::is_open()) return;
  ThreadsHostTensors& mine = thread_state<ThreadsHostTensors>();
  list_host_tensors(outputs_of(record), mine.listed);
  if (mine.listed.empty() || !(steps::is_open() || this_thread_is_capturing())) return;
  for (const HostTensor& tensor : mine.listed) {
    const events::Address begin = tensor.facts.address, end = begin + span_of(tensor.facts);
    const bool is_view = std::ranges::any_of(
        mine.inputs, [begin](const auto& input) { return begin >= input.first && begin < input.second; });
    if (is_view && std::string_view(name_of(record)) != "aten::lift_fresh") continue;
    mine.temporaries.erase(mine.temporaries.lower_bound(begin), mine.temporaries.lower_bound(end));
    mine.temporaries[begin] = end;
  }
}

void forget_host_temporaries() { thread_state<ThreadsHostTensors>().temporaries.clear(); }

}  // namespace graphlint::recorder::torch
