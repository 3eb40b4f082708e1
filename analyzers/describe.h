// The words that findings, listings and pictures use for the model's things. None of them names a bare handle.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/executable.h"

namespace graphlint::analyzers {

std::string format_bytes(std::uint64_t bytes);                     // "4 KiB"
std::string count_of(std::uint64_t count, std::string_view noun);  // "1 node", "3 launches"
std::string times(std::uint64_t count);                            // "once", "240 times"

std::string where(const model::Frame& frame);  // "serve.cu:88", or "step in libmodel.so" without debug information
std::string where(const model::Call& call);

std::string_view name_of(model::NodeKind kind);      // "kernel", "event wait"
std::string name_of(const model::GraphInfo& graph);  // "graph 1", or "graph 1 (decode)"
std::string name_of(const model::Kernel& kernel);    // the whole signature if it is short

std::string describe(const model::Worker& worker);          // "lookup(int const*, int*)", "a copy"
std::string describe(const model::Allocation& allocation);  // "4 KiB allocated at serve.cu:31"

std::string origin_of(const model::Node& node);  // "captured at serve.cu:52"

// "lookup(int const*, int*), captured at serve.cu:52"
std::string describe(const model::Node& node);

std::string launch_shape(const model::Action& action);           // "<<<(32,2), 128>>>"; empty if it is not known
std::string extent_of(const model::Region& region);              // "4 KiB", "64 bytes x 8 rows"
std::string_view conditional_name(const model::Action& action);  // "while"

std::string_view verb_of(const model::Touch& touch);  // "reads", "may write"

// "reads it through argument 1"
std::string describe_access(const model::Worker& worker, const model::Touch& touch);

}  // namespace graphlint::analyzers
