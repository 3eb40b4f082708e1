#include "analyzers/running_node.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analyzers/describe.h"
#include "analyzers/operand.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr std::size_t kWritersKept = 16, kMostOperands = 8, kMostOthers = 4;

// A pointer without const is a hint in the user's own kernels. Frameworks do not bother with it.
bool is_written(const model::Touch& touch, const model::Call& call) {
  const bool is_users = call.stack != nullptr && call.stack->framework == nullptr;
  const bool is_hinted =
      touch.access == model::Access::kMayWrite && (is_users || touch.certainty == model::Certainty::kOperand);
  return !touch.is_doubtful() && (touch.access == model::Access::kWrite || is_hinted);
}

std::string last_written_by(const model::Worker& writer) {
  return fmt::format("; last written by {}{}", describe(writer),
                     writer.call.location() != nullptr ? " at " + where(writer.call) : "");
}

// Nodes come in order of creation, which in a capture is the order of the program.
const model::Node* last_writer_in_graph(const model::Graph& graph, const model::Node& reader, const model::Use& input) {
  const model::Node* writer = nullptr;
  bool is_before = true;
  model::for_each_use(graph, [&](const model::Node& node, const model::Use& use) {
    is_before &= &node != &reader;
    if (is_before && use.allocation == input.allocation && is_written(use, node.action->call) &&
        (!use.is_bounded() || !input.is_bounded() || overlap(use, input)))
      writer = &node;
  });
  return writer;
}

}  // namespace

void RunningNodeRule::on_work(const model::Work& work) {
  if (!process_.facts().has(events::Probe::kProgress)) return Rule::on_work(work);
  for (const model::Use& use : work.action.uses) {
    if (use.allocation && is_written(use, work.action.call)) note_write(use.allocation, work.action.worker());
  }
}

void RunningNodeRule::on_launch(const model::Launch& launch) {
  if (!process_.facts().has(events::Probe::kProgress)) return Rule::on_launch(launch);
  if (launch.failed) return;
  const model::Worker worker = model::Worker::launch_of(launch.executable.info().number, launch.call);
  for (const auto& [buffer, touches] : launch.executable.summary().touches) {
    const auto writes = [](const model::GraphTouches::Entry& entry) {
      return is_written(entry.touch, entry.worker.call);
    };
    if (touches->any_writes && std::ranges::any_of(touches->entries, writes)) note_write(buffer, worker);
  }
}

Sighting RunningNodeRule::sighting_at(const Position& position, Level level) {
  const model::Action& action = *position.running.front()->action;
  return {.level = level,
          .call = action.call,
          .kernels = {action.kernel},
          .graph = &position.executable->info(),
          .ties = {Tie::of(*position.executable)}};
}

std::string RunningNodeRule::name_of_launch(const Position& position) {
  return fmt::format("launch {} of {}", position.launch, name_of(position.executable->info()));
}

void RunningNodeRule::add_context(const Position& position, Finding& finding) const {
  const model::Node& node = *position.running.front();
  finding.picture = {.graph = position.executable->snapshot()};
  for (const model::Node* running : position.running) finding.picture.nodes.push_back(running->id);
  if (position.launched.serial != 0) {
    finding.details.push_back({fmt::format("that launch was made at {}", where(position.launched)), position.launched});
  }

  const std::vector<Operand> operands = operands_of(*node.action);
  for (const auto& [use, direction] : std::span(operands).first(std::min(operands.size(), kMostOperands))) {
    if (!use->allocation) continue;
    const std::optional<model::Worker> writer =
        direction != Direction::kWrite ? writer_before(position, *use) : std::nullopt;
    model::Touch touch = *use;
    if (direction >= Direction::kWrite) touch.access = model::Access::kWrite;
    finding.details.push_back(
        {fmt::format("{}: the node {}{}", describe(*use->allocation), describe_operand(node.worker(), touch),
                     writer ? last_written_by(*writer) : ""),
         writer ? writer->call : model::Call{}});
  }
  for (const model::Node* other :
       std::span(position.running).subspan(1, std::min(position.running.size() - 1, kMostOthers)))
    finding.details.push_back({fmt::format("{}, was running too", describe(*other)), other->action->call});
}

void RunningNodeRule::note_write(const model::AllocationRef& buffer, const model::Worker& writer) {
  if (writers_.size() >= next_sweep_) {
    std::erase_if(writers_, [](const auto& entry) { return entry.second.buffer.expired(); });
    next_sweep_ = 2 * writers_.size() + 1024;
  }
  Writers& writers = writers_[buffer->number];
  if (writers.latest.empty()) writers.buffer = buffer;
  writers.latest.push_front(writer);
  if (writers.latest.size() > kWritersKept) writers.latest.pop_back();
}

// The program may have queued more writes behind the launch.
std::optional<model::Worker> RunningNodeRule::writer_before(const Position& position, const model::Use& input) const {
  if (const model::Node* node = last_writer_in_graph(position.executable->graph(), *position.running.front(), input))
    return node->worker();
  const auto writers = writers_.find(input.allocation->number);
  if (writers == writers_.end()) return std::nullopt;
  const auto writer = std::ranges::find_if(writers->second.latest, [&position](const model::Worker& one) {
    return one.call.serial < position.launched.serial;
  });
  return writer != writers->second.latest.end() ? std::optional(*writer) : std::nullopt;
}

}  // namespace graphlint::analyzers
