#include "analyzers/measured_races.h"

#include <unordered_map>

namespace graphlint::analyzers {
namespace {

model::Conflict::Side side_of(const model::Measurement& measurement, NodeUse access, const model::Allocation& unknown) {
  return {access.use.allocation ? access.use.allocation.get() : &unknown,
          access.use,
          access.node.worker(),
          measurement.issued.stream,
          measurement.launched(),
          measurement.launched() != nullptr ? measurement.issued.call : model::Call{},
          measurement.executable.lock()};
}

bool is_bounded_in(const model::Measurement& measurement, std::uint64_t allocation) {
  bool is_bounded = true;
  model::for_each_node(*measurement.graph, [&](const model::Node& node) {
    const model::MeasuredAction* kernel = measurement.find(node.id);
    for (const model::Use& use : kernel != nullptr ? kernel->inferred->uses : node.action->uses) {
      if (node.enabled && use.allocation && use.allocation->number == allocation)
        is_bounded &= measurement.bounds(node, *use.allocation);
    }
  });
  return is_bounded;
}

}  // namespace

MeasuredRaces::Party MeasuredRaces::party_of(const model::GraphInfo* graph, const model::Worker& worker) {
  return graph != nullptr ? Party{graph} : Party{nullptr, worker.call.stack, worker.kernel};
}

MeasuredRaces::Pair MeasuredRaces::pair_of(Party one, Party other, std::uint64_t allocation) {
  return {std::min(one, other), std::max(one, other), allocation};
}

// Two allocations at one address are a fault whatever bytes they touch, so such a pair is never settled.
void MeasuredRaces::doubt(Finding& finding, const model::Conflict& conflict) {
  doubts_.add(finding, conflict.is_reuse() ? Pair{}
                                           : pair_of(party_of(conflict.earlier.graph, conflict.earlier.worker),
                                                     party_of(conflict.later.graph, conflict.later.worker),
                                                     conflict.later.allocation->number));
}

void MeasuredRaces::add(const std::shared_ptr<const model::Measurement>& measurement, const Report& report) {
  constexpr std::size_t kMostLaunches = 64, kMostEagerActions = 1024;
  const bool is_launch = measurement->launched() != nullptr;
  Measured later{
      measurement, ExactUses(*measurement->graph),
      party_of(measurement->launched(), is_launch ? model::Worker{} : measurement->graph->nodes.front().worker())};
  for (std::deque<Measured>* kept : {&launches_, &eager_work_}) {
    if (kept == &eager_work_ && !is_launch) break;
    std::erase_if(*kept, [this](const Measured& old) { return timeline_.has_finished(old.measurement->issued.epoch); });
    for (const Measured& earlier : *kept) {
      const model::Executable::LastLaunch &first = earlier.measurement->issued, &second = measurement->issued;
      if (!second.clock.knows(first.epoch) && !first.clock.knows(second.epoch)) compare(earlier, later, report);
    }
  }
  std::deque<Measured>& alike = is_launch ? launches_ : eager_work_;
  if (alike.size() == (is_launch ? kMostLaunches : kMostEagerActions)) alike.pop_front();
  alike.push_back(std::move(later));
}

void MeasuredRaces::compare(const Measured& earlier, const Measured& later, const Report& report) {
  const model::Measurement &first = *earlier.measurement, &second = *later.measurement;
  std::vector<std::pair<NodeUse, NodeUse>> races;
  std::unordered_map<std::uint64_t, Contact> by_allocation;
  for_each_overlap(earlier.uses, later.uses, [&](NodeUse one, NodeUse other) {
    const Contact contact = judge_overlap(one.node.worker(), one.use, other.node.worker(), other.use);
    if (contact == Contact::kRace) races.emplace_back(one, other);
    if (is_handshake(contact) && other.use.may_poll) flagged_.join(first.issued.clock);
    if (is_handshake(contact) && one.use.may_poll) flagged_.join(second.issued.clock);
    Contact& known = by_allocation[other.use.allocation ? other.use.allocation->number : 0];
    if (contact != Contact::kApart) known = std::max(known, contact);
  });
  doubts_.measure([&](const Pair& pair) {
    if (pair != pair_of(earlier.party, later.party, pair.allocation)) return Contact::kUnmeasured;
    const bool are_bounded = is_bounded_in(first, pair.allocation) && is_bounded_in(second, pair.allocation);
    return std::max(by_allocation[pair.allocation], are_bounded ? Contact::kApart : Contact::kUnmeasured);
  });
  if (flagged_.knows(first.issued.epoch) || flagged_.knows(second.issued.epoch)) return;
  const bool may_be_signalled = first.can_signal || timeline_.is_signalled(first.issued.epoch);
  for (const auto& [one, other] : races) {
    const model::Region span = common_span(one.use, other.use);
    model::Allocation variable;  // stands for memory that no call allocated
    variable.kind = model::MemoryKind::kGlobal;
    variable.begin = span.address;
    variable.size = span.width;
    report({side_of(first, one, variable), side_of(second, other, variable), may_be_signalled},
           describe_overlap(other.use, one.use, first.launched() != nullptr ? first.launch : second.launch));
  }
}

}  // namespace graphlint::analyzers
