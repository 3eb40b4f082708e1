// The DOT files that cudaGraphDebugDotPrint writes, as input.
#pragma once

#include <string>
#include <string_view>

#include "analyzers/analysis.h"
#include "trace/files.h"

namespace graphlint::dump {

// By content: true for any DOT file, so that one that is no CUDA graph is refused in those words.
bool is_dump(const trace::Path& path);

// Runs every rule that needs nothing but a graph. The graphs are always kept. Safe to call from several threads.
analyzers::Analysis check_dump(const trace::Path& path);
analyzers::Analysis check_dump_text(std::string_view text, const std::string& name);

}  // namespace graphlint::dump
