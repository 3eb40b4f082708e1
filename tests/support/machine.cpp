#include "tests/support/machine.h"

#include <algorithm>
#include <numeric>

#include "recorder/probes/values/jobs.h"
#include "tests/support/host_scan.h"

namespace graphlint::test {
namespace {

std::uint64_t count_of(const std::vector<std::uint64_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies());
}

bool has_nan(const events::ActionValues& action) {
  return std::ranges::any_of(action.operands, [](const auto& operand) { return operand.nan_rows != 0; });
}

}  // namespace

Machine::Machine(Mode mode, analyzers::AnalysisOptions options, trace::RecordSink* sink)
    : Scenario(sink, false, {events::Probe::kValues}, std::move(options)), has_graphs(mode == Mode::kGraphs) {}

View Machine::make(const std::vector<std::uint64_t>& sizes, const std::string& type, Line line) {
  const std::uint64_t count = count_of(sizes);
  const auto spare = spares_.extract(count * sizeof(float));
  const Buffer buffer =
      spare ? allocate_at(spare.mapped(), {}, line) : allocate(count * sizeof(float), MemoryKind::kDevice, line);
  memory_[buffer.address].assign(count, 0);
  return {buffer, sizes, {}, type};
}

void Machine::release(const View& view) {
  free(view.buffer);
  spares_.emplace(view.buffer.size, view.buffer);
}

std::span<float> Machine::items(const View& view) {
  auto& [address, all] = *std::prev(memory_.upper_bound(view.buffer.address));
  return std::span(all).subspan((view.buffer.address - address) / sizeof(float), count_of(view.sizes));
}

Machine::Body Machine::graphed(const Body& work, Line line) {
  if (!has_graphs) return work;
  std::vector<Work> nodes;
  captured_ = &nodes;
  const ExecHandle exec = instantiate(capture(work, line), false, line);
  captured_ = nullptr;
  events::MarkersAdded markers{events::MarkersId{++graphs_}, exec};
  for (const Work& node : nodes) markers.nodes.push_back(node.node);
  write(markers);
  return [this, exec, nodes, line] {
    launch(exec, {}, line);
    std::vector<events::ActionValues> actions;
    for (const Work& node : nodes) {
      actions.push_back(run(node, true));
      actions.back().node = static_cast<std::uint32_t>(actions.size() - 1);
    }
    answer({.exec = exec}, std::move(actions));
  };
}

void Machine::perform(const Operation& operation, std::vector<Target> targets, Body body, Line line) {
  start({issue(operation, {}, line), 0, std::move(targets), std::move(body)});
}

void Machine::operate(const std::string& op, const std::vector<Operand>& operands,
                      const std::vector<NamedNumber>& numbers, const std::vector<View>& results, Body body, Line line) {
  Work work{.call = framework.enter(op, operands, numbers), .body = std::move(body)};
  for (std::uint32_t index = 0; index < results.size(); ++index)
    work.targets.push_back({results[index], Role::kResult, index});
  for (std::uint32_t index = 0; index < operands.size(); ++index)
    work.targets.push_back({operands[index].view, operands[index].is_marked ? Role::kWritten : Role::kRead, index});
  std::vector<Argument> words;
  words.reserve(work.targets.size());
  for (const Target& target : work.targets) words.push_back(in_struct(target.view.buffer));
  work.node = issue(kernel("elementwise", words), {}, line);
  framework.leave(results);
  start(std::move(work));
}

void Machine::start(Work work) {
  std::erase_if(work.targets, [this](const Target& target) { return too_large.contains(target.view.buffer.address); });
  if (captured_ != nullptr) return captured_->push_back(std::move(work));
  answer({.call = work.call}, {run(work, false)});
}

events::ActionValues Machine::run(const Work& work, bool is_node) {
  events::ActionValues action{.call = work.call};
  for (const Target& target : work.targets) {
    const bool is_overwritten = target.is_exact && work.call == 0;
    if (is_node && target.role == Role::kWritten && !is_overwritten && target.view.type == "float32")
      action.operands.push_back(read({target.view, Role::kBefore, target.argument, target.is_exact}));
  }
  work.body();
  for (const Target& target : work.targets) action.operands.push_back(read(target));
  return action;
}

events::OperandValues Machine::read(const Target& target) {
  namespace probe = recorder::values;
  const std::span<const float> floats = items(target.view);
  std::vector<std::int32_t> integers;
  if (!probe::is_float(target.view.type)) integers.assign(floats.begin(), floats.end());
  const void* data = integers.empty() ? static_cast<const void*>(floats.data()) : integers.data();
  const probe::Cut cut = probe::cut(reinterpret_cast<Address>(data), layout_of(target.view)).value();
  std::vector<probe::Slot> slots(cut.slots);
  probe::scan_on_host(&cut.job, {0, 1, 0, cut.slots}, slots.data());
  events::OperandValues values{target.view.buffer.address, framework.layout_id(target.view), target.role,
                               target.argument, target.is_exact};
  probe::gather(cut, slots.data(), values);
  return values;
}

void Machine::answer(const events::ValuesAsked& asked, std::vector<events::ActionValues> actions) {
  write(asked);
  ++requests_;
  if (!keeps_fingerprints) std::erase_if(actions, std::not_fn(has_nan));
  for (events::ActionValues& action : actions) {
    for (events::OperandValues& operand : action.operands) {
      const auto is_repeated = [&] {
        return std::exchange(last_rows_[{operand.address, operand.layout}], operand.rows) == operand.rows;
      };
      if (!keeps_fingerprints || is_repeated()) operand.rows.clear();
    }
  }
  if (!actions.empty()) write(events::ValuesSeen{requests_, keeps_fingerprints, std::move(actions)});
}

}  // namespace graphlint::test
