// A subcommand's arguments and options, from which its parsing, its help and its usage errors follow.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphlint::tool {

enum class ExitCode { kSuccess = 0, kFindings = 1, kCannotWork = 2, kIncomplete = 3, kNothingToCheck = 4 };

// Takes a value from the command line. It may throw an Error that says what is wrong with it.
using Setter = std::function<void(const std::string& value)>;

struct Option {
  std::string_view name;        // "--output"
  std::string_view value_name;  // empty for a flag
  std::string_view help;
  Setter set;
  char letter = 0;
  std::string_view group = "Options";
  bool repeats = false;
  std::string_view needs{}, excludes{};  // names of other options
};

struct Argument {
  enum class Count : std::uint8_t { kOne, kOptional, kAny, kCommandLine };  // the last takes options too
  std::string_view name, help;
  Setter set;
  Count count = Count::kOne;
};

struct Command {
  std::string_view name, summary;
  std::vector<std::string_view> examples{};  // each without "graphlint NAME"
  std::string_view exit_codes = "  0  Done, whatever the findings\n  2  graphlint could not do its job\n";
  std::vector<Argument> arguments{};
  std::vector<Option> options{};
  std::function<std::string(const std::string& extra)> advice_on_extra_argument{};
  std::function<ExitCode(const std::vector<const Option*>& given)> run{};
};

// Runs the command, or prints its help. `words` begins with its name.
ExitCode run_command(const Command& command, std::span<char* const> words);

std::string help_of(const Command& command);

// An indented name and its description, as one row of a help text.
std::string help_row(std::string_view name, std::string_view description);

}  // namespace graphlint::tool
