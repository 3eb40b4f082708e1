#include "report/graph_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analyzers/describe.h"
#include "report/escape.h"
#include "report/graph_sites.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::count_of;
using analyzers::format_bytes;
using analyzers::GraphBuffer;
using analyzers::GraphRecord;
using analyzers::where;

enum class BufferGroup : std::uint8_t { kOutside, kWeights, kOwn };

constexpr std::array<std::pair<BufferGroup, std::string_view>, 3> kGroups{{
    {BufferGroup::kOutside, "Outside buffers, which must stay alive"},
    {BufferGroup::kWeights, "Its models' parameters and buffers, which must stay alive too"},
    {BufferGroup::kOwn, "Its own results"},
}};

BufferGroup group_of(const GraphBuffer& buffer) {
  return buffer.is_own                  ? BufferGroup::kOwn
         : buffer.allocation->is_weight ? BufferGroup::kWeights
                                        : BufferGroup::kOutside;
}

std::string_view role_of(const GraphBuffer& buffer) {
  if (buffer.is_own || !buffer.is_input) return "output";
  if (!buffer.is_output) return "input";
  return buffer.direction == analyzers::Direction::kReadWrite ? "input and output" : "input or output";
}

// "aten::mm in layers.7.down, as `mat2`, captured at serve.py:52"
std::string describe_user(const model::Node& node, const model::Allocation& buffer) {
  const auto& uses = node.action->uses;
  const auto use = std::ranges::find(uses, &buffer, [](const model::Use& one) { return one.allocation.get(); });
  const std::string_view argument = use != uses.end() ? analyzers::argument_name(node.worker(), *use) : "";
  if (argument.empty()) return analyzers::describe(node);
  return fmt::format("{}, as `{}`, {}", analyzers::describe(node.worker()), argument, analyzers::origin_of(node));
}

std::string describe_writer(const model::Worker& writer) {
  return fmt::format("{}{}", writer.launched_graph != 0 ? "another graph's launch" : analyzers::describe(writer),
                     writer.call.stack != nullptr ? ", at " + where(writer.call) : ", before any graph existed");
}

class Listing {
 public:
  explicit Listing(const analyzers::Analysis& analysis) : has_many_processes_(analysis.processes.size() > 1) {
    for (const GraphRecord& record : analysis.graphs) {
      for (const auto& pool : record.memory.pools) {
        SharedPool& shared = pools_[{record.graph->info->process, pool.number}];
        ++shared.graphs;
        shared.reserved_bytes = std::max(shared.reserved_bytes, pool.reserved_bytes);
      }
    }
  }

  void add_graph(const GraphRecord& record) {
    const model::GraphInfo& info = *record.graph->info;
    const bool is_dump = info.origin == model::GraphInfo::Origin::kDump;
    line(fmt::format("{}{}: {}", analyzers::name_of(info), has_many_processes_ ? " of " + info.process.text() : "",
                     is_dump ? "from a dump" : fmt::format("{} at {}", name_of(info.origin), where(info.made))));
    std::vector<std::string> kinds;
    for (const auto& [kind, count] : nodes_by_kind(*record.graph))
      kinds.push_back(fmt::format("{} {}", count, analyzers::name_of(kind)));
    line(fmt::format("  nodes     {}", kinds.empty() ? "none" : fmt::to_string(fmt::join(kinds, ", "))));
    if (!is_dump) line("  launches  " + launches_of(record));
    if (!is_dump || record.memory.own_peak_bytes != 0) add_memory(record);
  }

  void add_site(const GraphSite& site) {
    site.graphs.size() == 1 ? add_graph(*site.graphs.front()) : add_several(site);
    const auto bytes = [](double amount) { return format_bytes(static_cast<std::uint64_t>(std::llround(amount))); };
    const auto count = [](double amount) { return fmt::format("{:g}", std::round(amount * 10) / 10); };
    add_costs("copied in", site.copied_bytes, bytes);
    add_costs("eager", site.eager_launches, count);
    add_costs("waits", site.waits, count);
  }

  void add_buffers(const GraphRecord& record) {
    const NodesById nodes = nodes_by_id(*record.graph);
    for (const auto& [group, heading] : kGroups) {
      bool has_heading = false;
      for (const GraphBuffer& buffer : record.memory.buffers) {
        if (group_of(buffer) != group) continue;
        if (!std::exchange(has_heading, true)) text_ += fmt::format("\n{}:\n", heading);
        group == BufferGroup::kWeights ? add_weight(buffer) : add_buffer(buffer, nodes);
      }
    }
    if (record.graph->info->origin == model::GraphInfo::Origin::kDump)
      text_ += "\nA dump does not say which buffers a graph needs.\n";
  }

  void add_totals(const analyzers::Analysis& analysis) {
    std::uint64_t reserved = 0;
    for (const auto& [key, pool] : pools_) reserved += pool.reserved_bytes;
    line(count_of(analysis.graphs.size(), "graph") +
         (pools_.empty() ? ""
                         : fmt::format(", and {} reserved in {}", format_bytes(reserved),
                                       count_of(pools_.size(), "private pool"))));
    const analyzers::Totals totals = analyzers::totals_of(analysis);
    for (const std::string& why : totals.why_incomplete()) line("incomplete: " + why);
    if (!totals.why_empty.empty()) line(totals.why_empty);
  }

  void line(const std::string& text) { text_ += log_safe(terminal_safe(text)) + '\n'; }
  std::string take() { return std::move(text_); }

 private:
  struct SharedPool {
    std::uint64_t graphs = 0, reserved_bytes = 0;
  };

  static std::string launches_of(const GraphRecord& record) {
    const model::GraphInfo& info = *record.graph->info;
    if (record.capture_failed) return "0; its capture did not finish";
    if (info.launches == 0 && info.passed_to != 0) return fmt::format("0; it went into graph {}", info.passed_to);
    return info.launches == 0 && !record.instantiated ? "0; never instantiated" : std::to_string(info.launches);
  }

  void add_several(const GraphSite& site) {
    constexpr std::size_t kLongestList = 30;
    std::set<std::uint32_t> numbers;
    std::set<model::ProcessName> processes;
    for (const GraphRecord* record : site.graphs) {
      numbers.insert(record->graph->info->number);
      processes.insert(record->graph->info->process);
    }
    std::string list = describe_ranges(numbers);
    if (list.size() > kLongestList) list = list.substr(0, list.rfind(", ", kLongestList)) + ", ...";
    const model::GraphInfo& first = *site.graphs.front()->graph->info;
    line(fmt::format("{} graphs ({}){}: {} at {}", site.graphs.size(), list,
                     has_many_processes_ ? " of " + describe_processes({processes.begin(), processes.end()}) : "",
                     name_of(first.origin), where(first.made)));
    line(fmt::format("  nodes     {}{}", site.fewest_nodes,
                     site.most_nodes != site.fewest_nodes ? fmt::format(" to {}", site.most_nodes) : " each"));
    line(fmt::format("  launches  {}", site.launches));
    if (!site.difference.empty()) line("  differ in " + site.difference);
    if (site.reserved_bytes != 0)
      line(fmt::format("  pools     {} reserved in {}", format_bytes(site.reserved_bytes),
                       count_of(site.pools, "pool")));
    if (site.most_outside_bytes != 0)
      line(fmt::format("  outside   up to {} each", format_bytes(site.most_outside_bytes)));
  }

  // What happens less than once in five launches is no upkeep.
  void add_costs(std::string_view row, const std::vector<GraphSite::Cost>& costs, std::string (*format)(double)) {
    constexpr std::size_t kMostLines = 3;
    constexpr double kRare = 0.2;
    double total = 0;
    std::vector<std::string> lines;
    for (const auto& [call, amount] : costs) {
      total += amount;
      if (lines.size() < kMostLines && amount >= kRare)
        lines.push_back(fmt::format("{} at {}", format(amount), where(call)));
    }
    if (lines.empty()) return;
    const bool is_one_line = lines.size() == 1 && format(total) == format(costs.front().amount);
    line(fmt::format("  {:9} {} before a launch{}", row, format(total),
                     is_one_line ? ", at " + where(costs.front().call) : ": " + join(lines, ", ")));
  }

  void add_memory(const GraphRecord& record) {
    const analyzers::GraphMemory& memory = record.memory;
    for (const auto& pool : memory.pools) {
      const std::uint64_t others = pools_[{record.graph->info->process, pool.number}].graphs - 1;
      line(fmt::format("  pool {:<4} {}{} in live blocks{}", pool.number,
                       pool.reserved_bytes != 0 ? format_bytes(pool.reserved_bytes) + " reserved, " : "",
                       format_bytes(pool.live_bytes),
                       others != 0 ? "; shared with " + count_of(others, "other graph") : ""));
    }
    if (memory.own_peak_bytes != 0)
      line(fmt::format("  own       {} at its peak", format_bytes(memory.own_peak_bytes)));
    const auto outside = static_cast<std::uint64_t>(std::ranges::count(memory.buffers, false, &GraphBuffer::is_own));
    if (outside != 0)
      line(fmt::format("  outside   {} in {}", format_bytes(memory.outside_bytes), count_of(outside, "buffer")));
  }

  // There are hundreds, and their names say which nodes use them.
  void add_weight(const GraphBuffer& buffer) {
    constexpr std::array<std::string_view, 5> kDirections{"read or written", "read only", "may be written", "written",
                                                          "read and written"};
    const model::Allocation& weight = *buffer.allocation;
    line(fmt::format("  {}{}, {}: {}", weight.name, weight.layout != nullptr ? " (" + weight.layout->text() + ")" : "",
                     format_bytes(weight.size), kDirections.at(static_cast<std::size_t>(buffer.direction))));
    if (buffer.is_rewritten && buffer.last_writer)
      line("    last written outside by " + describe_writer(*buffer.last_writer));
  }

  void add_buffer(const GraphBuffer& buffer, const NodesById& nodes) {
    constexpr std::size_t kMostNamed = 3;
    line(fmt::format("  {}: {}{}{}", analyzers::describe(*buffer.allocation), role_of(buffer),
                     buffer.never_refreshed ? ", never refreshed between replays" : "",
                     buffer.never_read ? ", never read" : ""));
    for (std::size_t index = 0; index < std::min(buffer.nodes.size(), kMostNamed); ++index)
      line("    used by " + describe_user(*nodes.at(buffer.nodes[index]), *buffer.allocation));
    if (buffer.nodes.size() > kMostNamed) line("    and by " + count_of(buffer.nodes.size() - kMostNamed, "more node"));
    if (buffer.last_writer) line("    last written outside by " + describe_writer(*buffer.last_writer));
  }

  bool has_many_processes_;
  std::map<std::pair<model::ProcessName, std::uint32_t>, SharedPool> pools_;
  std::string text_;
};

}  // namespace

std::string graphs_as_text(const analyzers::Analysis& analysis, const GraphRecord* chosen, bool with_buffers) {
  Listing listing(analysis);
  if (chosen != nullptr) {
    listing.add_graph(*chosen);
    listing.add_buffers(*chosen);
    return listing.take();
  }
  for (const GraphRecord& record : analysis.graphs) {
    listing.add_graph(record);
    if (with_buffers) listing.add_buffers(record);
    listing.line("");
  }
  listing.add_totals(analysis);
  return listing.take();
}

std::string sites_as_text(const analyzers::Analysis& analysis) {
  constexpr std::size_t kMostSites = 8;
  std::vector<GraphSite> sites = sites_of(analysis);
  const bool has_groups = sites.size() != analysis.graphs.size();
  const std::size_t left_out = analysis.runs.empty() ? 0 : sites.size() - std::min(sites.size(), kMostSites);
  if (left_out != 0) {
    std::ranges::stable_sort(sites, std::greater(), &GraphSite::launches);
    sites.resize(kMostSites);
  }
  Listing listing(analysis);
  for (const GraphSite& site : sites) {
    listing.add_site(site);
    listing.line("");
  }
  if (left_out != 0)
    listing.line(fmt::format("and {} with no more launches than these", count_of(left_out, "other line")));
  listing.add_totals(analysis);
  if (std::ranges::any_of(analysis.processes, [](const model::ProcessFacts& process) {
        return process.launches > 1 && !process.has(events::Capability::kWaitCalls);
      }))
    listing.line("not seen: most waits, whose lines this trace's recorder did not keep");
  if (has_groups || left_out != 0) listing.line("--each lists every graph");
  return listing.take();
}

NodesById nodes_by_id(const model::Graph& graph) {
  NodesById nodes;
  model::for_each_node(graph, [&nodes](const model::Node& node) { nodes[node.id] = &node; });
  return nodes;
}

std::map<model::NodeKind, std::uint64_t> nodes_by_kind(const model::Graph& graph) {
  std::map<model::NodeKind, std::uint64_t> counts;
  model::for_each_node(graph, [&counts](const model::Node& node) { ++counts[node.action->kind]; });
  return counts;
}

std::string_view name_of(model::GraphInfo::Origin origin) {
  constexpr std::array<std::string_view, 4> kNames{"captured", "built", "cloned", "dump"};
  return kNames.at(static_cast<std::size_t>(origin));
}

}  // namespace graphlint::report
