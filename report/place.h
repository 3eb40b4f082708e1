// A frame as reports show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/finding.h"
#include "report/sources.h"

namespace graphlint::report {

struct Place {
  std::string file{};                  // empty without debug information
  std::uint32_t line = 0, column = 0;  // 0 if unknown; the column is that of the line's first non-blank
  std::string function{}, module{};
  std::optional<std::string> code{};  // the line's text, if its file is under the source root
};

Place place_of(const model::Frame& frame, const Sources& sources);

// The line to fix. A finding with no stack, as in a dump, is placed in its input file.
Place place_of(const analyzers::Finding& finding, const Sources& sources);

// The trace or dump that the finding was first found in.
std::string input_of(const analyzers::Finding& finding, const Sources& sources);

// "src/serve.cu:88", or "step in libmodel.so" without debug information.
std::string to_string(const Place& place);

// Innermost first. Empty if no stack was taken.
std::vector<const model::Frame*> frames_of(const model::Call& call);

}  // namespace graphlint::report
