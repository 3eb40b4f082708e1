// Writes dumps in NVIDIA's verbose style, for graphs that no recorded dump has.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <vector>

#include "dump/dump.h"

namespace graphlint::test {

class DumpWriter {
 public:
  using Nodes = std::vector<int>;

  int kernel(const std::string& name, const Nodes& after = {}, const std::string& shape = "1,32,0") {
    return record(fmt::format(R"({{KERNEL | {{ID | {} | {}\<\<\<{}\>\>\>}}}})", count_, name, shape), after);
  }

  int memset(std::uint64_t address, const Nodes& after = {}, int width = 64, int height = 1) {
    return record(fmt::format("{{MEMSET | {{{{ID | dptr | pitch | value | elementSize | width | height}} | "
                              "{{{} | {:#x} | 256 | 0 | 1 | {} | {}}}}}}}",
                              count_, address, width, height),
                  after);
  }

  int allocate(std::uint64_t address, const Nodes& after = {}) {
    return record(
        fmt::format("{{MEM_ALLOC | {{ID | {}}} | {{{{bytesize | dptr}} | {{4096 | {:#x}}}}}}}", count_, address),
        after);
  }

  int free(std::uint64_t address, const Nodes& after) {
    return record(fmt::format("{{MEM_FREE | {{ID | {}}} | {{{{dptr}} | {{{:#x}}}}}}}", count_, address), after);
  }

  // Each after the one before it, and the first after `after`. Returns the last.
  int chain(const std::vector<std::string>& names, Nodes after = {}) {
    for (const std::string& name : names) after = {kernel(name, after)};
    return after.front();
  }

  // Each after all that came before it.
  void tangle(int count) {
    for (Nodes all; std::ssize(all) < count;) all.push_back(kernel(fmt::format("k{}", all.size()), all));
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("digraph dot {{\nsubgraph cluster_1 {{\nlabel=\"graph_1\"\n{}{}}}\n}}\n", nodes_, edges_);
  }

  [[nodiscard]] analyzers::Analysis check() const { return dump::check_dump_text(text(), "made.dot"); }

 private:
  int record(const std::string& label, const Nodes& after) {
    nodes_ += fmt::format("\"graph_1_node_{}\"[shape=\"record\" label=\"{}\"];\n", count_, label);
    for (std::size_t at = 0; at < after.size(); ++at)
      edges_ += fmt::format("\"graph_1_node_{}\" -> \"graph_1_node_{}\" [headlabel={}];\n", after[at], count_, at);
    return count_++;
  }

  std::string nodes_, edges_;
  int count_ = 0;
};

// "k0", "k1", ..., "k{period - 1}", "k0", ...
inline std::vector<std::string> layers(int count, int period) {
  std::vector<std::string> names;
  for (int at = 0; at < count; ++at) names.push_back(fmt::format("k{}", at % period));
  return names;
}

}  // namespace graphlint::test
