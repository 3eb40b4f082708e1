#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <unordered_map>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/pool_ranges.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "pool-overwrite",
    .level = Level::kWarning,
    .summary = "One graph's replay overwrites a block that another graph produced and that is still needed.",
    .what_happens =
        "A result silently turns into another graph's scratch data between the replay that produces it and its use.",
    .why =
        "Graphs that share a private pool reuse its addresses: what is scratch space in a graph that was captured "
        "earlier can be the output of one that was captured later. That is only safe if each output is used before "
        "the next such replay.",
    .bug = R"(second.replay()
first.replay()  # its scratch space is the second graph's output
use(second_output))",
    .fix = R"(second.replay()
result = second_output.clone()
first.replay()
use(result))",
    .stays_quiet = "Any order of replays in which each output is used before it is overwritten.",
};

class PoolOverwrite final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    const model::Summary& summary = launch.executable.summary();
    if (summary.pools.empty() || launch.failed) return;
    auto [known, is_new] = by_executable_.try_emplace(&launch.executable);
    if (is_new) known->second = latest_first_.emplace(latest_first_.end());
    Replay& replay = *known->second;
    if (launch.changes.graph || is_new) describe_replay(replay, launch.executable);

    for (const Input& input : replay.inputs) check(*input.block, input.worker, input.touch, &launch);
    replay.call = launch.call;
    latest_first_.splice(latest_first_.begin(), latest_first_, known->second);
    for (const model::CaptureNumber capture : summary.captures) {
      producers_[capture].launch = launch.call;
      producers_[capture].graph = launch.executable.graph().info;
    }
  }

  void on_work(const model::Work& work) override {
    if (producers_.empty()) return;
    for (const model::Use& use : work.action.uses) {
      // A released block's address does not say whose result the program has in mind.
      if (!use.allocation || !use.allocation->pool || use.allocation->released) continue;
      if (use.access != model::Access::kWrite) {
        check(*use.allocation, work.action.worker(), use, nullptr);
      } else if (const auto producer = producers_.find(use.allocation->produced_in); producer != producers_.end()) {
        producer->second.intact_until[use.allocation->number] = work.action.call.serial;
      }
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    const auto entry = by_executable_.extract(&executable);
    if (!entry) return;
    latest_first_.erase(entry.mapped());
    for (const model::CaptureNumber capture : executable.summary().captures) producers_.erase(capture);
  }

 private:
  struct Input {
    model::AllocationRef block;
    model::Worker worker;
    model::Touch touch;
  };
  struct Replay {
    const model::Executable* executable = nullptr;
    model::Call call;
    PoolRanges written;
    std::vector<Input> inputs;  // that other graphs produce
  };
  struct Producer {
    model::Call launch;
    std::shared_ptr<const model::GraphInfo> graph;
    std::unordered_map<std::uint64_t, std::uint64_t> intact_until;  // by allocation number: a serial
  };

  static void describe_replay(Replay& replay, const model::Executable& executable) {
    const model::Summary& summary = executable.summary();
    replay.executable = &executable;
    replay.written = PoolRanges(summary);
    replay.inputs.clear();
    for (const auto& [block, touches] : summary.touches) {
      if (!block->pool || block->produced_in == model::CaptureNumber::kNone || summary.produces(*block)) continue;
      const auto& first = *std::ranges::min_element(touches->entries, {}, [](const auto& entry) {
        return std::tuple(entry.touch.is_doubtful(), entry.worker.call.serial, entry.touch.access);
      });
      if (first.touch.access != model::Access::kWrite) replay.inputs.push_back({block, first.worker, first.touch});
    }
  }

  // Looks only at the replays since the block was last produced or checked.
  void check(const model::Allocation& block, const model::Worker& user, const model::Touch& touch,
             const model::Launch* launch) {
    const auto producer = producers_.find(block.produced_in);
    if (producer == producers_.end() || touch.is_doubtful()) return;
    if (latest_first_.empty() || latest_first_.front().call.serial <= producer->second.launch.serial) return;
    std::uint64_t& intact_until = producer->second.intact_until[block.number];
    const std::uint64_t since = std::max(producer->second.launch.serial, intact_until);
    const model::Address begin = touch.is_bounded() ? touch.region.address : block.begin;
    const model::Address end = touch.is_bounded() ? model::end_of(touch.region) : block.end();
    std::vector<const Replay*> culprits;
    for (auto replay = latest_first_.begin(); replay != latest_first_.end() && replay->call.serial > since; ++replay) {
      // Eager work at that address may just as well be after the other graph's result, through a weak reference.
      if (launch == nullptr && replay->written.has_output_at(touch.region.address)) return;
      if (replay->written.overlaps(begin, end)) culprits.push_back(&*replay);
    }
    if (!culprits.empty() || !touch.is_bounded()) intact_until = std::max(since, latest_first_.front().call.serial);
    std::ranges::reverse(culprits);
    for (const Replay* culprit : culprits) {
      const Sighting sighting{.level = Level::kWarning,
                              .call = culprit->call,
                              .buffer = &block,
                              .kernels = {user.kernel},
                              .graph = &culprit->executable->info(),
                              .ties = {Tie::series_from(culprits.front()->call)}};
      findings_.report(kInfo, sighting, [&] {
        Finding finding = make_finding(block, producer->second, *culprit, user, launch);
        if (culprit != culprits.front()) finding.formerly.part_of = culprits.front()->call;
        return finding;
      });
    }
  }

  static Finding make_finding(const model::Allocation& block, const Producer& producer, const Replay& culprit,
                              const model::Worker& user, const model::Launch* launch) {
    const std::string victim = name_of(*producer.graph), overwriter = name_of(culprit.executable->info());
    Finding finding{.message = fmt::format("{} overwrites a result of {} before it is used", overwriter, victim),
                    .label = "overwrites " + describe(block),
                    .help =
                        "use or clone() each output before the next replay, replay in the order of capture, or give "
                        "the graphs separate pools",
                    .anchor = block.made,
                    .picture = {.graph = culprit.executable->snapshot()}};
    finding.details.push_back(
        {fmt::format("{} shares its pool, and produced that block at {}", victim, where(producer.launch)),
         producer.launch});
    finding.details.push_back(
        launch != nullptr ? Detail{fmt::format("{} then uses it in {}, launched at {}", describe(user),
                                               name_of(launch->executable.info()), where(launch->call)),
                                   launch->call}
                          : Detail{fmt::format("{} then uses it, at {}", describe(user), where(user.call)), user.call});

    if (launch == nullptr) finding.picture.outside_work.push_back(user);
    model::for_each_use(*finding.picture.graph, [&](const model::Node& node, const model::Use& use) {
      const bool hits = use.allocation && use.allocation.get() != &block && use.allocation->begin < block.end() &&
                        block.begin < use.allocation->end();
      if (hits && use.access != model::Access::kRead) finding.picture.nodes.push_back(node.id);
    });
    return finding;
  }

  std::list<Replay> latest_first_;
  std::unordered_map<const model::Executable*, std::list<Replay>::iterator> by_executable_;
  std::unordered_map<model::CaptureNumber, Producer> producers_;
};

}  // namespace

const RuleEntry& pool_overwrite() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<PoolOverwrite>, nullptr, events::Capability::kFrameworkBlocks};
  return kEntry;
}

}  // namespace graphlint::analyzers
