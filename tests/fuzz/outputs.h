// Puts an analysis through the outputs, and stops the fuzzer if one that goes to a terminal is not safe there.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "dot/draw.h"
#include "dot/render.h"
#include "report/annotations.h"
#include "report/baseline.h"
#include "report/diff.h"
#include "report/graph_listing.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/sarif.h"
#include "report/text.h"

namespace graphlint::test {

inline void require_printable(std::string_view text) {
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f;
  };
  if (std::ranges::any_of(text, is_control)) std::abort();
}

// All of them would cost ten times the check itself, so `choice` picks one.
inline void write_an_output(analyzers::Analysis analysis, std::size_t choice) {
  const report::Sources sources("/nonexistent");
  const analyzers::Totals totals = totals_of(analysis);
  report::Report report{std::move(analysis), totals, sources};
  if (choice % 16 == 2) apply_baseline(baseline_of(report), report);
  prepare_for_display(report);
  const auto& graphs = report.analysis.graphs;
  const analyzers::GraphRecord* graph = graphs.empty() ? nullptr : &graphs.back();
  switch (choice % 8) {
    case 0:
      return require_printable(to_text(report, {.verbose = true}));
    case 1:
      return require_printable(to_github_annotations(report) + to_junit(report));
    case 2:
      return require_printable(to_json(report));
    case 3:
      return require_printable(to_sarif(report));
    case 4:
      return require_printable(report::graphs_as_text(report.analysis, nullptr) +
                               report::sites_as_text(report.analysis) + report::graphs_as_text(report.analysis, graph));
    case 5:
      return require_printable(report::graphs_as_json(report.analysis, graph));
    case 6:
      if (graph != nullptr) require_printable(dot::render(dot::draw(report.analysis).diagram, dot::Format::kDot));
      return;
    default:
      if (graph == nullptr) return;
      const report::DiffReport diff{"a", "b", {analyzers::diff_graphs(graphs.front().graph, graph->graph)}};
      require_printable(to_text(diff, report::DiffLength::kWhole));
  }
}

}  // namespace graphlint::test
