// The subcommands, each in the file of its name.
#pragma once

#include <string_view>

#include "tool/command_line.h"

namespace graphlint::tool {

constexpr const char* kDefaultTrace = "graphlint.trace";

constexpr std::string_view kGateExitCodes =
    "  0  Graphs were checked, and they pass\n"
    "  1  A finding reached --fail-on, or an expectation was not met\n"
    "  2  graphlint could not do its job: usage, unreadable input or unwritable output\n"
    "  3  No findings, but the program failed or the recording is incomplete\n"
    "  4  Nothing to check: no CUDA calls or no graphs\n";

Command make_run_command();
Command make_check_command();
Command make_graphs_command();
Command make_dot_command();
Command make_diff_command();
Command make_events_command();
Command make_explain_command();
Command make_follow_command();

}  // namespace graphlint::tool
