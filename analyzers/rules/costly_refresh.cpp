#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/describe.h"
#include "analyzers/refreshes.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "costly-refresh",
    .level = Level::kNote,
    .summary = "A large or unchanged buffer is copied into a graph's input before each launch.",
    .what_happens =
        "The results are right, but the copy can cost more than the graph saves. It is reported for a copy within the "
        "GPU of 32 MiB or more, or of 1 MiB or more if nothing changes its source.",
    .why = "A graph reads fixed addresses, so whatever lies elsewhere is copied in. Eager work would read it in place.",
    .bug = R"code(static_table.copy_(table)  # the same in every step
graph.replay())code",
    .fix = R"code(with torch.cuda.graph(graph):
    y = model(static_x, table)
graph.replay())code",
    .stays_quiet =
        "Uploads, which eager work needs too, a copy now and then, and one that resets what other work writes.",
};

constexpr std::uint64_t kSmallest = 1 << 20, kLarge = 32 << 20;

class CostlyRefresh final : public Rule {
 public:
  using Rule::Rule;

  void on_work(const model::Work& work) override { refreshes_.on_work(work.action); }

  void on_launch(const model::Launch& launch) override {
    if (launch.failed) return;
    for (const Refresh& refresh : refreshes_.take(launch)) {
      if (refresh.source && !refresh.source->is_host() && !refresh.is_reset) count(refresh, launch.executable);
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    last_fed_.erase(&executable);
  }

  void on_process_end() override {
    std::map<std::uint64_t, const Site*> in_order;
    for (const auto& [key, site] : sites_) {
      if (site.in_a_row >= 2 && (site.latest.bytes >= kLarge || !site.has_changed)) in_order[site.order] = &site;
    }
    for (const auto& [order, site] : in_order) {
      const Sighting sighting{.level = Level::kNote, .call = site->latest.by.call, .buffer = site->latest.source.get()};
      findings_.report(kInfo, sighting, [site = site] { return make_finding(*site); });
    }
  }

 private:
  struct Site {
    std::size_t order = 0;
    Refresh latest{};
    std::shared_ptr<const model::Graph> graph{};
    std::uint64_t copies = 0, bytes = 0, in_a_row = 0;
    bool has_changed = false;
  };

  // The CPU writes managed memory unseen.
  static bool may_have_changed(const Refresh& earlier, const Refresh& later) {
    const model::Allocation& source = *later.source;
    return later.restores || earlier.source != later.source || earlier.from != later.from ||
           source.is_written_by_launch || source.last_filled.serial > earlier.by.call.serial ||
           source.kind == model::MemoryKind::kManaged || source.kind == model::MemoryKind::kImported;
  }

  void count(const Refresh& refresh, const model::Executable& executable) {
    const auto key = std::pair(refresh.by.call.location(), refresh.source->made.stack);
    Site& site = sites_.try_emplace(key, Site{sites_.size()}).first->second;
    site.has_changed |= site.copies++ != 0 && may_have_changed(site.latest, refresh);
    site.bytes += refresh.bytes;
    site.latest = refresh;
    if (!site.graph) site.graph = executable.snapshot();
    const auto [last, is_new] = last_fed_[&executable].try_emplace(&site, executable.launches);
    site.in_a_row += std::exchange(last->second, executable.launches) + 1 == executable.launches ? 1 : 0;
  }

  static Finding make_finding(const Site& site) {
    const Refresh& refresh = site.latest;
    return {.message = fmt::format("{} is copied into a graph's input before each launch{}",
                                   format_bytes(refresh.bytes), site.has_changed ? "" : ", and never changes"),
            .label = fmt::format("{} copies it {}, {} in all", describe(refresh.by), times(site.copies),
                                 format_bytes(site.bytes)),
            .details = {{"it comes from " + describe(*refresh.source), refresh.source->made}},
            .help = std::string(advice_for(model::Advice::kAvoidRefresh, refresh.by.call,
                                           site.has_changed
                                               ? "have whatever makes it write into the graph's input"
                                               : "capture the graph with that buffer itself, or copy it once")),
            .picture = {.graph = site.graph}};
  }

  Refreshes refreshes_{kSmallest};
  std::map<std::pair<const model::Frame*, const model::Stack*>, Site> sites_;
  std::map<const model::Executable*, std::map<const Site*, std::uint64_t>> last_fed_;  // the launch's number
};

}  // namespace

const RuleEntry& costly_refresh() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<CostlyRefresh>};
  return kEntry;
}

}  // namespace graphlint::analyzers
