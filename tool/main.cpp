#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <new>

#include "tool/commands.h"
#include "tool/say.h"
#include "tool/spelling.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

// CLI11 would only say that a subcommand is required.
void require_known_command(const CLI::App& app, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
  if (word.starts_with('-') || std::ranges::find(names, word) != names.end()) return;
  throw Error(unknown_word("command", word, names));
}

ExitCode run_command_line(int argc, char** argv) {
  CLI::App app("Finds CUDA graph bugs in unmodified programs.", "graphlint");
  app.set_version_flag("--version", "graphlint " GRAPHLINT_VERSION);
  app.require_subcommand(1);
  ExitCode exit_code = ExitCode::kSuccess;
  add_run_command(app, exit_code);
  add_check_command(app, exit_code);
  add_graphs_command(app, exit_code);
  add_dot_command(app, exit_code);
  add_diff_command(app, exit_code);
  add_explain_command(app, exit_code);

  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return ExitCode::kCannotWork;
  }
  require_known_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> commands = app.get_subcommands();
    throw Error(fmt::format("{}; see graphlint {}--help", error.what(),
                            commands.empty() ? "" : commands.front()->get_name() + " "));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  return exit_code;
}

ExitCode fail(std::string_view message) {
  say(message);
  return ExitCode::kCannotWork;
}

// Makes a write past `ulimit -f` fail like any other. Unlike SIG_IGN, a handler is not passed on to the program.
void survive_file_size_limit() {
  if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

ExitCode run_and_catch(int argc, char** argv) {
  survive_file_size_limit();
  try {
    return run_command_line(argc, argv);
  } catch (const Error& error) {
    return fail(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(fmt::format("cannot use {}: {}",
                            error.path1().empty() ? "the working directory" : error.path1().c_str(),
                            error.code().message()));
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  } catch (const std::exception& error) {
    return fail(fmt::format("internal error: {}", error.what()));
  }
}

}  // namespace
}  // namespace graphlint::tool

int main(int argc, char** argv) { return static_cast<int>(graphlint::tool::run_and_catch(argc, argv)); }
