// A program that is run twice, with graphs off and then on, as with --against.
#pragma once

#include <doctest/doctest.h>

#include "analyzers/compare/reference.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace graphlint::test {

class Compared : public Tensors {
 public:
  using Program = std::function<void(Tensors&)>;
  using Ending = events::ProcessEnded::How;

  explicit Compared(const Program& program) : Compared(program, program) {}
  Compared(const Program& reference, const Program& program, Ending reference_ending = Ending::kFinished)
      : Tensors(Mode::kGraphs, {.extra_rule = record(reference, reference_ending)}) {
    program(*this);
  }

  std::uint64_t results_compared() { return finish().processes.at(0).compared.value().results; }
  bool is_incomplete() { return !totals_of(finish()).gaps.empty(); }

  // No finding, from a comparison that counts.
  bool agrees() { return verdict().empty() && !is_incomplete() && results_compared() != 0; }

  // All that the summary says could not be compared.
  std::string left_out() {
    const analyzers::Totals totals = totals_of(finish());
    std::string all;
    for (const std::string& blind_spot : totals.blind_spots) all += blind_spot + "\n";
    for (const analyzers::Gap& gap : totals.gaps) all += gap.why + "\n";
    return all;
  }

 private:
  static analyzers::ExtraRule record(const Program& program, Ending ending) {
    const auto run = [&](const analyzers::AnalysisOptions& options) {
      Tensors eager(Mode::kEager, options);
      program(eager);
      return eager.finish(ending);
    };
    return analyzers::compare_with("eager.trace", run, {});
  }
};

// The line that a story's finding must point at.
inline const Line kCause{9000};

}  // namespace graphlint::test
