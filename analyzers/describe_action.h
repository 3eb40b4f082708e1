// The words that pictures and diffs use for a node's parameters. describe.cpp defines them.
#pragma once

#include <string>
#include <string_view>

#include "model/graph.h"

namespace graphlint::analyzers {

std::string launch_shape(const model::Action& action);           // "<<<(32,2), 128>>>"; empty if it is not known
std::string extent_of(const model::Region& region);              // "4 KiB", "64 bytes x 8 rows"
std::string_view conditional_name(const model::Action& action);  // "while"

}  // namespace graphlint::analyzers
