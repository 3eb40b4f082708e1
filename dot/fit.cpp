#include "dot/fit.h"

namespace graphlint::dot {

std::optional<Folded> fullest_that_fits(const OutlineFolder& folder, const std::function<bool(const Folded&)>& fits) {
  constexpr std::size_t kMostLines = 96, kFewestLines = 3;
  std::optional<Folded> best;
  for (const Columns columns : {Columns::kByPhase, Columns::kOne}) {
    bool has_columns = false;
    // More lines nearly always make a larger picture, which is enough for a bisection.
    for (std::size_t fitting = 0, too_many = kMostLines; too_many - fitting > kFewestLines;) {
      const std::size_t lines = (fitting + too_many) / 2;
      Folded folded = folder.fold(lines, columns);
      has_columns = folded.has_columns();
      const bool does_fit = fits(folded);
      (does_fit ? fitting : too_many) = lines;
      if (does_fit && (!best || folded.pieces.size() > best->pieces.size())) best = std::move(folded);
    }
    if (!has_columns) break;
  }
  return best;
}

}  // namespace graphlint::dot
