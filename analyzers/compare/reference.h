// `--against`: a run with graphs off, to which each process of another run is compared.
#pragma once

#include <memory>

#include "analyzers/analysis.h"
#include "trace/reader.h"

namespace graphlint::analyzers {

// Reads the reference, and returns what compares a process with it. Throws if it cannot serve as one.
ExtraRule compare_with(const trace::Path& reference, const trace::ReadOptions& read_options,
                       const model::UserCode& user_code);

// The same for a reference that `check` analyses with the options that it is given.
ExtraRule compare_with(const std::string& name, const std::function<Analysis(const AnalysisOptions&)>& check,
                       const model::UserCode& user_code);

}  // namespace graphlint::analyzers
