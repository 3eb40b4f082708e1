#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <new>

#include "report/spelling.h"
#include "tool/commands.h"
#include "tool/say.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

std::string overview_of(const std::vector<Command>& commands) {
  std::string help = "Finds CUDA graph bugs in unmodified programs.\nUsage: graphlint COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) help += help_row(command.name, command.summary);
  help += "\nOptions:\n" + help_row("-h,--help", "Print this help, or after a command that command's") +
          help_row("--version", "Print the version");
  return help + fmt::format(R"(
Examples:
  graphlint run -- python serve.py     # record it into graphlint.trace, and check that
  graphlint check --sarif out.sarif    # check the trace again, on any machine
  graphlint dot graph.svg              # draw the graphs that have findings
  graphlint explain stale-address      # what a rule means, with a bug and its fix

Exit codes of run and check:
{})",
                            kGateExitCodes);
}

ExitCode run_words(std::span<char* const> words) {
  const std::vector<Command> commands{make_run_command(),     make_check_command(), make_graphs_command(),
                                      make_dot_command(),     make_diff_command(),  make_events_command(),
                                      make_explain_command(), make_follow_command()};
  if (words.empty()) {
    std::fputs(overview_of(commands).c_str(), stderr);
    return ExitCode::kCannotWork;
  }
  const auto command_named = [&commands](std::string_view name) {
    return std::ranges::find(commands, name, &Command::name);
  };
  const std::string_view first = words.front();
  if (const auto command = command_named(first); command != commands.end()) return run_command(*command, words);
  if (first == "--version") {
    std::puts("graphlint " GRAPHLINT_VERSION);
  } else if (first == "--help" || first == "-h" || first == "help") {
    const auto command = command_named(words.size() > 1 ? words[1] : "");
    std::fputs((command != commands.end() ? help_of(*command) : overview_of(commands)).c_str(), stdout);
  } else if (first.starts_with('-')) {
    const auto nearest = report::nearest_word(first, {"--help", "--version"});
    throw Error(fmt::format(
        "unknown option '{}'; {}", first,
        nearest ? fmt::format("did you mean '{}'?", *nearest) : "the command comes first; see graphlint --help"));
  } else {
    std::vector<std::string_view> names(commands.size());
    std::ranges::transform(commands, names.begin(), &Command::name);
    throw Error(report::unknown_word("command", first, names));
  }
  return ExitCode::kSuccess;
}

// A reader such as `head` that has seen enough is no failure.
void finish_standard_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  const int cause = errno;
  pollfd output{.fd = STDOUT_FILENO};
  if (poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)) != 0) return;
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(cause)));
}

ExitCode fail(std::string_view message) {
  say(message);
  return ExitCode::kCannotWork;
}

// Makes a write past `ulimit -f`, or to a closed pipe, fail like any other, so that the remaining outputs are still
// written. Unlike SIG_IGN, a handler is not passed on to the program.
void survive_failed_writes() {
  for (const int number : {SIGXFSZ, SIGPIPE}) {
    if (std::signal(number, [](int /*number*/) {}) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

ExitCode run_and_catch(int argc, char** argv) {
  survive_failed_writes();
  try {
    const ExitCode exit_code = run_words({argv + std::min(argc, 1), argv + argc});
    finish_standard_output();
    return exit_code;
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
