#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <memory>
#include <sstream>

#include "dump/dump.h"
#include "report/event_listing.h"
#include "report/spelling.h"
#include "tool/commands.h"
#include "tool/input_list.h"
#include "tool/option_values.h"
#include "tool/say.h"
#include "tool/settings.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

// So that GraphLaunched and graph_launched both name graph-launched.
std::string letters_only(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

struct EventsCommand {
  struct OutputClosed {};

  std::string input;
  bool lists_kinds = false;
  report::EventListing::Options options;
  Settings settings;

  void add_kinds(const std::string& list) {
    const std::vector<std::string> kinds = report::event_kinds();
    std::istringstream words(list);
    for (std::string word; std::getline(words, word, ',');) {
      const auto kind = std::ranges::find(kinds, letters_only(word), letters_only);
      if (kind == kinds.end()) throw Error(report::unknown_word("kind", word, {kinds.begin(), kinds.end()}));
      options.kinds.insert(*kind);
    }
  }

  [[nodiscard]] trace::Path recording() const {
    const InputList list =
        list_inputs(input.empty() ? std::vector<trace::Path>() : std::vector<trace::Path>{input}, settings.sources());
    if (list.inputs.size() > 1) {
      throw Error(fmt::format("{} holds {} inputs, and events prints one at a time; name one, such as {}", input,
                              list.inputs.size(), list.inputs.front().string()));
    }
    const trace::Path& path = list.inputs.front();
    if (dump::is_dump(path))
      throw Error(
          fmt::format("{} is a DOT file, which holds no events; give a trace from graphlint run", path.string()));
    warn_about(list);
    return path;
  }

  void run() {
    if (lists_kinds) {
      for (const std::string& kind : report::event_kinds()) std::puts(kind.c_str());
      return;
    }
    settings.load();
    options.user_code = settings.analysis_options().user_code;
    const trace::Path path = recording();
    report::EventListing listing(options, settings.sources(), [](std::string_view line) {
      if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) throw OutputClosed();
    });
    try {
      trace::read_trace(path, {settings.source_root()}, listing);
    } catch (const OutputClosed&) {
      return;  // main says why, unless the reader just had enough
    } catch (const Error&) {
      std::fflush(stdout);  // the message follows the last event that could be read
      throw;
    }
    std::fflush(stdout);
    for (const std::string& gap : listing.gaps()) say(fmt::format("warning: {} is incomplete: {}", path.string(), gap));
    if (listing.has_wanted_process()) return;
    const std::string number = options.process != 0 ? fmt::format(" {}", options.process) : "";
    throw Error(fmt::format("there is no process{}{} in {}; --kind process-started lists them", number,
                            options.rank.empty() ? "" : " of rank " + options.rank, path.string()));
  }
};

}  // namespace

Command make_events_command() {
  const auto events = std::make_shared<EventsCommand>();
  report::EventListing::Options& options = events->options;
  Command command{
      .name = "events",
      .summary = "Print a trace's events, as text or JSON lines",
      .examples = {"| less", "--kind allocated,released --stacks",
                   "job.trace --rank 3 --json | jq .fields.call.location"},
      .arguments = {{"INPUT", "A trace, a raw log or a folder of raw logs (default: graphlint.trace)",
                     set_text(events->input), Argument::Count::kOptional}},
      .options = {{"--json", "", "Write one JSON object for each event", set_flag(options.as_json)},
                  {"--stacks", "", "Show whole stacks, not only your own line", set_flag(options.with_stacks)},
                  {.name = "--kind",
                   .value_name = "KINDS",
                   .help = "Only events of these kinds, separated by commas",
                   .set = [events](const std::string& list) { events->add_kinds(list); },
                   .repeats = true},
                  {"--list-kinds", "", "List the kinds, and read no trace", set_flag(events->lists_kinds)},
                  {"--process", "N", "Only events of this process, counted from 1", set_number(options.process, 1)},
                  {"--rank", "RANK", "Only events of this rank", set_text(options.rank)}},
      .run = [events](const auto& /*given*/) { return events->run(), ExitCode::kSuccess; }};
  events->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
