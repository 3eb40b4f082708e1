// Most operators launch nothing, so each is only noted when it begins, and logged at its first work.
#include "recorder/adapters/torch/operators.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <utility>
#include <vector>

#include "recorder/adapters/torch/host_effects.h"
#include "recorder/adapters/torch/modules.h"
#include "recorder/adapters/torch/optimisers.h"
#include "recorder/adapters/torch/schemas.h"
#include "recorder/adapters/torch/vigil.h"
#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/steps.h"

namespace graphlint::recorder::torch {
namespace {

constexpr std::size_t kMostNumbers = 256, kMostBlocks = 1 << 14;

constinit std::atomic<bool> has_seen_operators = false;
constinit std::atomic<std::uint64_t> call_count = 0;

struct LatestCall {
  std::uint64_t number = 0;
};

// An operator may drop an argument that it only reads, so its facts are copied when it begins.
struct NotedTensor {
  const TensorImpl* tensor;
  TensorFacts facts;  // its spans are set again from `shape` when needed
  std::size_t shape;
  std::uint32_t argument;
};

// A record that has begun. Its arguments are in the thread's lists, from these positions on.
struct OpenRecord {
  const Record* record;
  unsigned vigil;
  std::size_t inputs, tensors, shapes, numbers, blocks;
  bool is_builtin;  // so that no Python runs inside it
  bool is_inside_builtin = false;
  bool is_backward = false;
  bool has_opaque = false;
  ModulePath module{};
  events::StackId forward{};
  std::uint64_t call = 0;  // once it has been logged
};

void list_tensors(std::span<const Value> values, std::vector<events::Tensor>& tensors) {
  std::uint32_t position = 0;
  const auto add = [&](const Value& value) {
    if (const TensorFacts facts = read_tensor(value.tensor()); facts.has_memory())
      tensors.push_back(event_of(facts, position));
  };
  for (const Value& value : values) {
    add(value);
    std::ranges::for_each(value.items(), add);
    ++position;
  }
}

void announce_tensors(std::span<const Value> values) {
  std::vector<events::Tensor> tensors;
  list_tensors(values, tensors);
  std::ranges::for_each(tensors, listeners::on_tensor);
}

class OpenRecords {
 public:
  void begin_operator(const Record& record) {
    OpenRecord& open = push(record, inputs_of(record).size());
    if (const std::int64_t node = sequence_number_of(record); node >= 0)
      note_forward_of_node(node, {open.module, listeners::wants_tensors() ? current_stack() : events::StackId::kNone});
    std::uint32_t argument = 0;
    for (const Value& value : inputs_of(record)) note_argument(open, value, argument++);
    if (!open.is_builtin && listeners::wants_tensors()) announce_tensors(inputs_of(record));
    if (!open.is_inside_builtin && steps::is_open()) check_running_optimiser();
    if (open.is_builtin && !open.is_inside_builtin) note_host_inputs(record);
  }

  // The engine's own record around a node also covers the sums of its gradients.
  void begin_backward_node(const Record& record) {
    const auto [module, stack] = forward_of_node(sequence_number_of(record));
    if (!open_.empty() && std::string_view(name_of(*open_.back().record)).starts_with("autograd::")) {
      open_.back().module = module;
      open_.back().forward = stack;
      open_.back().is_backward = true;
    }
    OpenRecord& open = push(record, 0);
    open.module = module;
    open.forward = stack;
    open.is_backward = true;
  }

  void end(const Record& record) {
    const auto open =
        std::find_if(open_.rbegin(), open_.rend(), [&](const OpenRecord& one) { return one.record == &record; });
    if (open == open_.rend()) return;
    if (listeners::wants_tensors()) announce_end(*open, record);
    if (open->call != 0) log_results(outputs_of(record));
    if (open->is_builtin && !open->is_inside_builtin) note_host_results(record);
    tensors_.resize(open->tensors);
    shapes_.resize(open->shapes);
    numbers_.resize(open->numbers);
    const std::size_t blocks = open->blocks;
    open_.erase(std::prev(open.base()), open_.end());
    if (open_.empty() || !open_.back().is_builtin) blocks_.resize(blocks);
  }

  void note_block(events::Address address) {
    if (!open_.empty() && blocks_.size() < kMostBlocks) blocks_.push_back(address);
  }

  void log_for_work() {
    OpenRecord* open = innermost();
    // A library may hold a lock of its own here, for which the GIL's owner could be waiting.
    const ModulePath module = current_vigil() != 0 ? module_within(open, NewModel::kNameIfGilIsHeld) : ModulePath{};
    if (std::exchange(logged_module_, module) != module) log(events::ModuleEntered{module.model, module.path});
    if (open != nullptr && open->call != 0 && open->call == logged_call_) return;
    const KnownOperator* op = open != nullptr ? operator_of(*open->record) : nullptr;
    if (op != nullptr && op->definition.arguments.size() == open->inputs) return log_entered(*open, *op);
    if (op != nullptr)
      report_blind_spot("some of PyTorch's operators did not show their arguments, which were guessed");
    if (logged_call_ != 0) log_results({});
  }

  [[nodiscard]] std::uint64_t logged_builtin_call() const { return logged_builtin_ ? logged_call_ : 0; }

 private:
  // One from an earlier vigil may have called others unseen.
  OpenRecord* innermost() { return !open_.empty() && open_.back().vigil == current_vigil() ? &open_.back() : nullptr; }

  static ModulePath module_within(const OpenRecord* outer, NewModel new_model) {
    if (outer != nullptr && outer->is_builtin) return outer->module;
    if (outer == nullptr || !outer->is_backward) return current_module(new_model);
    // A checkpoint runs modules again, under frames that may be those of whoever called backward().
    const ModulePath recomputed = current_module(NewModel::kLeaveUnnamed);
    return recomputed.path != events::NameId::kNone ? recomputed : outer->module;
  }

  OpenRecord& push(const Record& record, std::size_t inputs) {
    const OpenRecord* outer = innermost();
    return open_.emplace_back(OpenRecord{.record = &record,
                                         .vigil = current_vigil(),
                                         .inputs = inputs,
                                         .tensors = tensors_.size(),
                                         .shapes = shapes_.size(),
                                         .numbers = numbers_.size(),
                                         .blocks = blocks_.size(),
                                         .is_builtin = std::string_view(name_of(record)).starts_with("aten::"),
                                         .is_inside_builtin = outer != nullptr && outer->is_builtin,
                                         .is_backward = outer != nullptr && outer->is_backward,
                                         .module = module_within(outer, NewModel::kName),
                                         .forward = outer != nullptr ? outer->forward : events::StackId::kNone});
  }

  void note_argument(OpenRecord& open, const Value& value, std::uint32_t argument) {
    using Kind = events::Number::Kind;
    switch (value.tag) {
      case Value::Tag::kNone:
        return;
      case Value::Tag::kTensor:
        return note_tensor(open, value.tensor(), argument);
      case Value::Tag::kStorage:
        open.has_opaque = true;
        return;
      case Value::Tag::kDouble:
        return note_number(open, {Kind::kReal, value.payload, argument});
      case Value::Tag::kInteger:
        return note_number(open, {Kind::kInteger, value.payload, argument});
      default:
        const std::span<const Value> items = value.items();
        for (const Value& item : items) note_argument(open, item, argument);
        // Only the schema can say whether this is one, and it is asked when the operator is logged.
        if (items.empty()) note_number(open, {Kind::kBoolean, value.payload & 1U, argument});
    }
  }

  void note_number(const OpenRecord& open, events::Number number) {
    if (numbers_.size() - open.numbers < kMostNumbers) numbers_.push_back(number);
  }

  void note_tensor(OpenRecord& open, const TensorImpl* tensor, std::uint32_t argument) {
    const TensorFacts facts = read_tensor(tensor);
    open.has_opaque |= facts.kind == TensorFacts::Kind::kOpaque;
    if (const auto number = number_in(facts, argument)) return note_number(open, *number);
    tensors_.push_back({tensor, facts, shapes_.size(), argument});
    shapes_.insert(shapes_.end(), facts.sizes.begin(), facts.sizes.end());
    shapes_.insert(shapes_.end(), facts.strides.begin(), facts.strides.end());
  }

  // A tensor that it writes is still there, and may have been resized by now.
  [[nodiscard]] TensorFacts facts_of(const NotedTensor& noted, const events::Declaration& declared) const {
    if (declared.direction == events::Declaration::Direction::kReadWrite) return read_tensor(noted.tensor);
    TensorFacts facts = noted.facts;
    facts.sizes = std::span(shapes_).subspan(noted.shape, facts.sizes.size());
    facts.strides = std::span(shapes_).subspan(noted.shape + facts.sizes.size(), facts.sizes.size());
    return facts;
  }

  static bool is_meaningful(const events::Number& number, const events::Declaration& declared) {
    const bool can_be_boolean = declared.type == "bool" || declared.type == "bool?" || declared.type == "Tensor";
    return declared.direction != events::Declaration::Direction::kReadWrite &&
           (number.kind != events::Number::Kind::kBoolean || can_be_boolean);
  }

  void log_entered(OpenRecord& open, const KnownOperator& op) {
    const std::vector<events::Declaration>& arguments = op.definition.arguments;
    if (open.call == 0) open.call = ++call_count;
    entered_.op = op.id;
    logged_call_ = open.call;
    logged_builtin_ = open.is_builtin;
    entered_.forward = open.forward;
    entered_.has_opaque = open.has_opaque;
    entered_.tensors.clear();
    for (const NotedTensor& noted : std::span(tensors_).subspan(open.tensors)) {
      if (const TensorFacts facts = facts_of(noted, arguments[noted.argument]); facts.has_memory())
        entered_.tensors.push_back(event_of(facts, noted.argument));
    }
    entered_.numbers.clear();
    for (const events::Number& number : std::span(numbers_).subspan(open.numbers)) {
      if (is_meaningful(number, arguments[number.argument])) entered_.numbers.push_back(number);
    }
    entered_.blocks.assign(blocks_.begin() + static_cast<std::ptrdiff_t>(open.blocks), blocks_.end());
    const std::lock_guard lock(recorder_mutex());
    entered_.call_step = open.call - std::exchange(process_state<LatestCall>().number, open.call);
    locked::log(entered_);
  }

  // Any operator's results may be passed to a kernel that is no operator.
  void announce_end(const OpenRecord& open, const Record& record) {
    announce_tensors(outputs_of(record));
    if (open.call == 0 || !open.is_builtin) return;
    const std::vector<events::Declaration>& arguments = operator_of(record)->definition.arguments;
    OperatorTensors tensors{open.call};
    for (const NotedTensor& noted : std::span(tensors_).subspan(open.tensors)) {
      const events::Declaration& declared = arguments[noted.argument];
      const bool is_written = declared.direction == events::Declaration::Direction::kReadWrite;
      if (const TensorFacts facts = facts_of(noted, declared); facts.has_memory())
        (is_written ? tensors.written : tensors.read).push_back(event_of(facts, noted.argument));
    }
    list_tensors(outputs_of(record), tensors.results);
    listeners::on_operator_end(tensors);
  }

  void log_results(std::span<const Value> results) {
    left_.results.clear();
    list_tensors(results, left_.results);
    logged_call_ = 0;
    log(left_);
  }

  std::vector<OpenRecord> open_;
  std::vector<NotedTensor> tensors_;
  std::vector<std::int64_t> shapes_;
  std::vector<events::Number> numbers_;
  std::vector<events::Address> blocks_;

  std::uint64_t logged_call_ = 0;
  bool logged_builtin_ = false;
  ModulePath logged_module_;
  events::OperatorEntered entered_;  // reused, so that their lists keep their room
  events::OperatorLeft left_;
};

template <void (OpenRecords::*kStep)(const Record&)>
void follow(const Record& record) {
  if (const Recording recording; recording) (thread_state<OpenRecords>().*kStep)(record);
}

void on_operator(const Record& record) {
  spend_vigil();
  follow<&OpenRecords::begin_operator>(record);
}

constexpr RecordCallbacks kCallbacks{on_operator, follow<&OpenRecords::begin_backward_node>, follow<&OpenRecords::end>};

}  // namespace

void watch_throughout() {
  watch_for_good(kCallbacks);
  if (current_vigil() != 0) has_seen_operators = true;
}

std::uint64_t logged_builtin_call() { return thread_state<OpenRecords>().logged_builtin_call(); }

void on_capture_began() {
  watch_capture(kCallbacks);
  if (current_vigil() == 0) return;
  has_seen_operators = true;
  forget_changed_models();
  forget_host_temporaries();
}

void on_step_began() {
  watch_throughout();
  forget_checked_optimisers();
  forget_host_temporaries();
}

void log_operator() {
  if (has_seen_operators.load(std::memory_order_relaxed)) thread_state<OpenRecords>().log_for_work();
}

void note_block_of_operator(events::Address address) {
  if (current_vigil() == 0) return;
  if (const Recording recording; recording) thread_state<OpenRecords>().note_block(address);
}

}  // namespace graphlint::recorder::torch
