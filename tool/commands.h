// The subcommands. Each adds itself to the command line, and sets the exit code when it has run.
#pragma once

namespace CLI {
class App;
}

namespace graphlint::tool {

enum class ExitCode { kSuccess = 0, kFindings = 1, kCannotWork = 2, kIncomplete = 3, kNothingToCheck = 4 };

constexpr const char* kDefaultTrace = "graphlint.trace";

void add_run_command(CLI::App& app, ExitCode& exit_code);
void add_check_command(CLI::App& app, ExitCode& exit_code);
void add_dot_command(CLI::App& app, ExitCode& exit_code);
void add_graphs_command(CLI::App& app, ExitCode& exit_code);
void add_diff_command(CLI::App& app, ExitCode& exit_code);
void add_explain_command(CLI::App& app, ExitCode& exit_code);

}  // namespace graphlint::tool
