#include "tool/command_line.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstdio>

#include "report/spelling.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

using Count = Argument::Count;

// What getopt_long returns for an argument, and for any long option.
constexpr int kPlainWord = 1, kLongOption = 2;

bool takes_many(const Argument& argument) {
  return argument.count == Count::kAny || argument.count == Count::kCommandLine;
}
bool is_required(const Argument& argument) {
  return argument.count == Count::kOne || argument.count == Count::kCommandLine;
}

std::string usage_of(const Command& command) {
  std::string usage = fmt::format("graphlint {} [OPTIONS]", command.name);
  for (const Argument& argument : command.arguments) {
    const std::string word = fmt::format("{}{}{}", argument.count == Count::kCommandLine ? "-- " : "", argument.name,
                                         takes_many(argument) ? "..." : "");
    usage += is_required(argument) ? " " + word : " [" + word + "]";
  }
  return usage;
}

class Parser {
 public:
  Parser(const Command& command, std::span<char* const> words) : command_(command), words_(words) {}

  // False if help was asked for, which no mistake beside it may get in the way of.
  bool parse() {
    split();
    if (std::ranges::any_of(uses_, [](const Use& use) { return use.typed == "--help" || use.typed == "-h"; }))
      return false;
    for (const Use& use : uses_) apply(use);
    for (const Option* option : given_) require_consistent(*option);
    assign_arguments();
    std::ranges::sort(given_);
    return true;
  }

  // In the order of the help.
  [[nodiscard]] const std::vector<const Option*>& given() const { return given_; }

 private:
  struct Use {
    std::string typed;  // "-o" or "--output"
    const char* value;
  };

  // "-html" is a slip, and not -h with three more letters.
  [[nodiscard]] bool lacks_a_dash(std::string_view word) const {
    return std::ranges::any_of(command_.options, [word](const Option& known) { return known.name.substr(1) == word; });
  }

  void split() {
    std::string letters = "-:h";
    std::vector<std::string> names;
    std::vector<option> table;
    names.reserve(command_.options.size());
    for (const Option& known : command_.options) {
      const bool is_flag = known.value_name.empty();
      table.push_back({names.emplace_back(known.name.substr(2)).c_str(),
                       is_flag ? optional_argument : required_argument, nullptr, kLongOption});
      if (known.letter != 0) (letters += known.letter) += is_flag ? "" : ":";
    }
    table.push_back({});
    const bool ends_at_argument = !command_.arguments.empty() && command_.arguments[0].count == Count::kCommandLine;
    for (optind = 0;;) {
      const auto at = static_cast<std::size_t>(std::max(optind, 1));
      const int code =
          getopt_long(static_cast<int>(words_.size()), words_.data(), letters.c_str(), table.data(), nullptr);
      if (code == -1) break;
      const std::string_view word = words_[at];
      const bool is_refused = code == '?' || code == ':';
      if (code == kPlainWord) {
        plain_words_.emplace_back(word);
        if (ends_at_argument) break;
      } else if (word.starts_with("--")) {  // looked up as typed, since getopt_long would let abbreviations through
        uses_.push_back({std::string(word.substr(0, word.find('='))), is_refused ? nullptr : optarg});
      } else if (code == '?' || lacks_a_dash(word)) {
        uses_.push_back({std::string(word), nullptr});
        if (word.size() > 2) return;  // the rest of it is no -h or -o
      } else {
        uses_.push_back({{'-', static_cast<char>(is_refused ? optopt : code)}, is_refused ? nullptr : optarg});
      }
    }
    plain_words_.insert(plain_words_.end(), words_.begin() + optind, words_.end());
  }

  [[nodiscard]] const Option& option_typed(const std::string& typed) const {
    std::vector<std::string_view> names{"--help"};
    for (const Option& option : command_.options) {
      if (typed == option.name || typed == std::string{'-', option.letter}) return option;
      names.push_back(option.name);
    }
    for (std::string_view& name : names) name.remove_prefix(2);
    const auto nearest = report::nearest_word(
        std::string_view(typed).substr(std::min(typed.find_first_not_of('-'), typed.size())), names);
    throw Error(
        fmt::format("unknown option '{}'{}", typed, nearest ? fmt::format("; did you mean '--{}'?", *nearest) : ""));
  }

  [[nodiscard]] bool is_given(std::string_view name) const {
    return std::ranges::find(given_, name, &Option::name) != given_.end();
  }

  void apply(const Use& use) {
    const Option& option = option_typed(use.typed);
    const bool is_flag = option.value_name.empty();
    if (!is_flag && use.value == nullptr)
      throw Error(fmt::format("{0} needs a value, as in {0} {1}", use.typed, option.value_name));
    if (!is_given(option.name)) {
      given_.push_back(&option);
    } else if (!is_flag && !option.repeats) {
      throw Error(fmt::format("{} is given twice", option.name));
    }
    const std::string value = use.value != nullptr ? use.value : "true";
    try {
      // An unset shell variable must not pass for an option that was left out.
      if (value.empty()) throw Error("the value is empty");
      option.set(value);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", option.name, error.what()));
    }
  }

  void require_consistent(const Option& option) const {
    if (!option.needs.empty() && !is_given(option.needs))
      throw Error(fmt::format("{} only works with {}", option.name, option.needs));
    if (is_given(option.excludes))
      throw Error(fmt::format("{} and {} cannot be used together", option.name, option.excludes));
  }

  void assign_arguments() const {
    auto word = plain_words_.begin();
    for (const Argument& argument : command_.arguments) {
      if (word == plain_words_.end() && is_required(argument))
        throw Error(fmt::format("{} is missing from {}", argument.name, usage_of(command_)));
      for (bool wants_more = true; wants_more && word != plain_words_.end(); wants_more = takes_many(argument))
        argument.set(*word++);
    }
    if (word == plain_words_.end()) return;
    throw Error(fmt::format("'{}' is one argument too many{}", *word,
                            command_.advice_on_extra_argument ? "; " + command_.advice_on_extra_argument(*word)
                                                              : " for " + usage_of(command_)));
  }

  const Command& command_;
  std::span<char* const> words_;
  std::vector<Use> uses_;
  std::vector<std::string> plain_words_;
  std::vector<const Option*> given_;
};

}  // namespace

ExitCode run_command(const Command& command, std::span<char* const> words) {
  Parser parser(command, words);
  try {
    if (!parser.parse()) {
      std::fputs(help_of(command).c_str(), stdout);
      return ExitCode::kSuccess;
    }
  } catch (const Error& error) {
    const std::string_view message = error.what();
    throw Error(
        fmt::format("{}{} graphlint {} --help", message, message.ends_with('?') ? " Or see" : "; see", command.name));
  }
  return command.run(parser.given());
}

std::string help_row(std::string_view name, std::string_view description) {
  return fmt::format("  {:<22}  {}\n", name, description);
}

std::string help_of(const Command& command) {
  std::string help = fmt::format("{}\nUsage: {}\n\nArguments:\n", command.summary, usage_of(command));
  for (const Argument& argument : command.arguments) help += help_row(argument.name, argument.help);
  help += "\nOptions:\n" + help_row("-h,--help", "Print this help");
  std::string_view group = "Options";
  for (const Option& option : command.options) {
    if (option.group != group) help += fmt::format("\n{}:\n", group = option.group);
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    help += help_row(fmt::format("{}{} {}", letter, option.name, option.value_name), option.help);
  }
  help += "\nExamples:\n";
  for (const std::string_view example : command.examples)
    help += fmt::format("  graphlint {}{}{}\n", command.name, example.empty() ? "" : " ", example);
  return help + fmt::format("\nExit codes:\n{}", command.exit_codes);
}

}  // namespace graphlint::tool
