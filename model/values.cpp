#include "model/values.h"

#include <algorithm>

#include "model/topology.h"
#include "trace/error.h"

namespace graphlint::model {
namespace {

std::uint64_t call_number_of(const Action& action) { return action.operator_call ? action.operator_call->number : 0; }

// A kernel says more about an operator than the memset before it or the copy after it.
void join_work(Action& whole, const Action& next) {
  constexpr std::size_t kMostUses = 1 << 14;
  std::vector<Use> uses = std::move(whole.uses);
  if (uses.size() < kMostUses) uses.insert(uses.end(), next.uses.begin(), next.uses.end());
  if (next.kind == NodeKind::kKernel || whole.kind != NodeKind::kKernel) whole = next;
  whole.uses = std::move(uses);
}

}  // namespace

const Use* ActionValues::use_of(const OperandValues& operand) const {
  auto found = std::ranges::find(action->uses, operand.address, [](const Use& use) { return use.region.address; });
  if (found == action->uses.end()) {
    found = std::ranges::find_if(action->uses, [&operand](const Use& use) {
      return use.allocation && use.allocation->contains(operand.address);
    });
  }
  return found != action->uses.end() && found->allocation ? &*found : nullptr;
}

struct Values::EagerAction : Action {
  std::vector<events::KernelLaunched::Word> kept_scalars;
};

// An executable as it was at some launches.
class Values::NumberedGraph {
 public:
  struct Subject {
    std::shared_ptr<const Action> action;
    NodeId node{};
    std::size_t rank = 0;  // after all that it depends on
  };

  NumberedGraph(std::shared_ptr<const Graph> snapshot, const std::vector<NodeId>& numbered)
      : graph(std::move(snapshot)) {
    const Topology topology(*graph);
    std::unordered_map<NodeId, Subject> by_id;
    for (const Node* node : topology.nodes()) {
      const Subject& subject = by_id[node->id] = {node->action, node->id, by_id.size()};
      if (call_number_of(*node->action) != 0) join(operators_[call_number_of(*node->action)], subject);
    }
    for (const NodeId id : numbered) nodes_.push_back(by_id[id]);
  }

  // Null if the model lost track of it.
  [[nodiscard]] const Subject* subject_of(const events::ActionValues& values) const {
    if (values.call == 0)
      return values.node < nodes_.size() && nodes_[values.node].action ? &nodes_[values.node] : nullptr;
    const auto found = operators_.find(values.call);
    return found != operators_.end() ? &found->second : nullptr;
  }

  // An operator's tensors are read behind the work of the operators that it calls.
  [[nodiscard]] std::size_t rank_of(const events::ActionValues& values) const {
    return values.node < nodes_.size() ? nodes_[values.node].rank : 0;
  }

  const std::shared_ptr<const Graph> graph;

 private:
  static void join(Subject& whole, const Subject& next) {
    if (!whole.action) return static_cast<void>(whole = next);
    auto joined = std::make_shared<Action>(*whole.action);
    join_work(*joined, *next.action);
    whole = {joined, joined->call.serial == next.action->call.serial ? next.node : whole.node, next.rank};
  }

  std::vector<Subject> nodes_;
  std::unordered_map<std::uint64_t, Subject> operators_;
};

Values::Values(ProcessFacts& facts, const Calls& calls, Observers& observers, const Actions& actions,
               const Executables& executables, const Markers& markers)
    : facts_(facts),
      calls_(calls),
      observers_(observers),
      actions_(actions),
      executables_(executables),
      markers_(markers) {}

Values::~Values() = default;

void Values::note_eager_work() {
  constexpr std::size_t kMostRecent = 64;
  const Action& action = actions_.latest_eager();
  auto& recent = recent_work_[calls_.thread()];
  const auto is_same_call = [&action](const auto& earlier) {
    return action.operator_call && action.operator_call->op->framework != nullptr &&
           call_number_of(*earlier) == call_number_of(action);
  };
  const bool is_new_call = call_number_of(action) > latest_call_;
  latest_call_ = std::max(latest_call_, call_number_of(action));
  const auto earlier = is_new_call ? recent.end() : std::ranges::find_if(recent, is_same_call);
  if (earlier == recent.end()) {
    recent.push_front(
        std::make_shared<EagerAction>(EagerAction{action, {action.scalars.begin(), action.scalars.end()}}));
    recent.front()->scalars = recent.front()->kept_scalars;
    if (recent.size() > kMostRecent) recent.pop_back();
  } else {
    join_work(**earlier, action);
    (*earlier)->scalars = {};
  }
}

void Values::on(const events::ValuesAsked& asked) {
  ++request_count_;
  while (requests_.size() > std::min<std::size_t>(asked.earlier, events::ValuesAsked::kMostUnanswered))
    requests_.pop_front();
  if (asked.exec != events::ExecHandle::kNone) return requests_.push_back(request_for(asked.exec));
  const auto& recent = recent_work_[calls_.thread()];
  const auto subject = std::ranges::find_if(
      recent, [&asked](const auto& action) { return asked.call == 0 || call_number_of(*action) == asked.call; });
  requests_.push_back({.eager = subject != recent.end() ? *subject : nullptr});
}

Values::Request Values::request_for(events::ExecHandle exec) {
  const Executable* executable = executables_.find(exec);
  const auto marked = executable != nullptr ? markers_.find(*executable) : nullptr;
  if (!marked) return {};
  std::shared_ptr<const NumberedGraph>& numbered = numbered_[exec];
  if (!numbered || numbered->graph != executable->snapshot())
    numbered = std::make_shared<NumberedGraph>(executable->snapshot(), marked->nodes);
  return {.graph = numbered,
          .launch = {numbered->graph, executable->launches, executable->last_launch.call, executable->instantiated}};
}

void Values::on(const events::ValuesSeen& seen) {
  if (!seen.has_fingerprints) patterns_.push_back(seen);
  answer(seen.request_count, seen);
}

void Values::on(const events::ValuesRepeated& repeated) {
  if (repeated.pattern == 0 || repeated.pattern > patterns_.size())
    throw DamagedTrace("it repeats values that it does not have");
  answer(repeated.request_count, patterns_[repeated.pattern - 1]);
}

void Values::answer(std::uint64_t number, const events::ValuesSeen& seen) {
  if (number == 0 || number > request_count_) throw DamagedTrace("it has values that nothing asked for");
  Request forgotten;
  Request& request = request_count_ - number < requests_.size()
                         ? requests_[requests_.size() - 1 - (request_count_ - number)]
                         : forgotten;

  // By when they were read last. Every operand is resolved, since later ones may repeat its rows.
  std::vector<std::pair<std::size_t, ActionValues>> ranked;
  std::unordered_map<const NumberedGraph::Subject*, std::size_t> places;
  const NumberedGraph::Subject eager{request.eager};
  for (const events::ActionValues& values : seen.actions) {
    const NumberedGraph::Subject* subject = request.graph ? request.graph->subject_of(values) : &eager;
    const std::size_t place = request.graph ? places.try_emplace(subject, ranked.size()).first->second : 0;
    if (place == ranked.size())
      ranked.emplace_back(
          0, subject != nullptr ? ActionValues{subject->action, subject->node, values.call != 0} : ActionValues{});
    auto& [rank, action] = ranked[place];
    if (request.graph) rank = std::max(rank, request.graph->rank_of(values));
    action.operands.reserve(values.operands.size());
    for (const events::OperandValues& operand : values.operands)
      action.operands.push_back(resolve(operand, seen.has_fingerprints));
  }
  constexpr auto kRank = &decltype(ranked)::value_type::first;
  if (!std::ranges::is_sorted(ranked, {}, kRank)) std::ranges::stable_sort(ranked, {}, kRank);
  std::vector<ActionValues> actions;
  actions.reserve(ranked.size());
  for (auto& [rank, action] : ranked) {
    action.has_operator_tensors &= action.action && action.action->operator_call;
    if (action.action) actions.push_back(std::move(action));
  }
  if (actions.size() != ranked.size())
    facts_.note_blind_spot("some values came too late, or for work that was not seen");
  if (actions.empty()) return;
  if (seen.has_fingerprints) count_as_kept(request);
  observers_.notify(&Observer::on_reading,
                    Reading{request.graph ? &request.launch : nullptr, actions, seen.has_fingerprints, new_rows_});
  new_rows_.clear();
}

OperandValues Values::resolve(const events::OperandValues& operand, bool has_fingerprints) {
  OperandValues values{operand.address,   calls_.symbols().find(operand.layout),
                       operand.role,      operand.argument,
                       operand.is_exact,  operand.has_infinity,
                       operand.row_size,  operand.nan_rows,
                       operand.nan_offset};
  const std::uint64_t count = values.layout != nullptr ? values.layout->count() : 0;
  if (count == 0 || values.row_size == 0 || values.nan_offset >= count || values.end() <= values.address ||
      values.row_count() > events::OperandValues::kMostRows)
    throw DamagedTrace("an operand's values do not fit its shape");
  if (!has_fingerprints) return values;
  LastRows& last = last_rows_[{values.address, values.layout}];
  if (!operand.rows.empty()) last = {row_count_, operand.rows.size()};
  if (last.count != values.row_count()) throw DamagedTrace("an operand's values do not fit its shape");
  new_rows_.insert(new_rows_.end(), operand.rows.begin(), operand.rows.end());
  row_count_ += operand.rows.size();
  values.first_row = last.first;
  return values;
}

void Values::count_as_kept(Request& request) {
  ProcessFacts::Kept& kept = facts_.kept;
  if (std::exchange(request.is_counted, true)) return;
  ++(request.graph ? kept.launches : kept.eager_actions);
  if (!request.graph) return;
  const std::uint32_t graph = request.launch.graph->info->number;
  if (kept.of_first_graphs.size() == ProcessFacts::Kept::kMostGraphs && !kept.of_first_graphs.contains(graph)) return;
  auto& launches =
      kept.of_first_graphs.try_emplace(graph, ProcessFacts::Kept::Launches{request.launch.number}).first->second;
  launches.last = std::max(launches.last, request.launch.number);
}

}  // namespace graphlint::model
