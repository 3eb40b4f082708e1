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
std::string percent(double share);                                 // "3%", "0.0002%"

std::string where(const model::Frame& frame);  // "serve.cu:88", or "step in libmodel.so" without debug information
std::string where(const model::Call& call);

std::string_view name_of(model::NodeKind kind);      // "kernel", "event wait"
std::string name_of(const model::GraphInfo& graph);  // "graph 1", or "graph 1 (decode)"
std::string name_of(const model::Kernel& kernel);    // the whole signature if it is short

// The module's path, or else the NVTX ranges, or else the model's class: "layers.7.down". May be empty.
std::string_view place_in_model(const model::Scope* scope);

// The operator, or else the kernel or the kind of work: "aten::mm", "lookup(int const*, int*)", "a copy".
std::string name_of(const model::Worker& worker);

// Of the operator's or the kernel's argument; empty if it has none.
std::string_view argument_name(const model::Worker& worker, const model::Touch& touch);

std::string describe(const model::Scope* scope);            // "aten::mm in layers.7.down"; may be empty
std::string describe(const model::Worker& worker);          // its name and its place in the model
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

// Its two parts. The second is empty unless the worker goes by its operator's name.
std::string describe_operand(const model::Worker& worker, const model::Touch& touch);
std::string kernel_of_operator(const model::Worker& worker);

}  // namespace graphlint::analyzers
