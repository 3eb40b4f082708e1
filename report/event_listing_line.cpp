#include "report/event_listing_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/escape.h"
#include "report/json_parts.h"
#include "text/printable.h"

namespace graphlint::report {
namespace {

// Needs neither quotes in the text nor escapes in JSON.
bool is_plain_word(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '-' && letter <= ':') ||
           letter == '_';
  });
}

class TextEventLine final : public EventLine {
 public:
  void begin(const Heading& heading) override {
    line_ = std::to_string(heading.index);
    if (heading.process != 0) line_ += fmt::format(" p{}", heading.process);
    if (heading.thread != 0) line_ += fmt::format(" t{}", heading.thread);
    line_ += fmt::format(" {}", heading.kind);
    if (heading.id != 0) line_ += fmt::format(" #{}", heading.id);
    follows_value_ = true;
  }
  std::string end() override {
    return text::without_runner_commands(line_, "\\u005b") + '\n' + std::exchange(stacks_, {});
  }

  void key(std::string_view name) override {
    add(name);
    line_ += '=';
    follows_value_ = false;
  }
  void open(char bracket) override {
    add({&bracket, 1});
    follows_value_ = false;
  }
  void close(char bracket) override {
    line_ += bracket;
    follows_value_ = true;
  }

  void none() override { add("-"); }
  void literal(std::string_view value) override { add(value); }
  void text(std::string_view value) override { add(quoted_if_needed(value)); }

  void origin(const Origin& origin) override {
    add(origin.name.empty() && origin.location != nullptr ? ""
        : origin.name.empty()                             ? "-"
                                                          : quoted_if_needed(origin.name));
    if (origin.location != nullptr) line_ += "@" + quoted_if_needed(to_string(*origin.location));
    for (const Place* frame : origin.frames) {
      const std::string function = frame->file.empty() ? "" : frame->function + "  ";
      stacks_ += log_safe("    at " + terminal_safe(function + to_string(*frame))) + '\n';
    }
  }

 private:
  static std::string quoted_if_needed(std::string_view value) {
    if (is_plain_word(value) && value != "-") return std::string(value);
    std::string escaped;
    for (const char letter : value) (letter == '"' || letter == '\\' ? escaped += '\\' : escaped) += letter;
    return '"' + terminal_safe(escaped) + '"';
  }

  void add(std::string_view word) {
    if (std::exchange(follows_value_, true)) line_ += ' ';
    line_ += word;
  }

  std::string line_, stacks_;
  bool follows_value_ = false;
};

// Written as it comes, since building a document for each of a billion events would take many times as long.
class JsonEventLine final : public EventLine {
 public:
  void begin(const Heading& heading) override {
    line_.clear();
    follows_value_ = false;
    open('{');
    member("index", heading.index);
    member("process", heading.process);
    member("rank", heading.rank);
    member("thread", heading.thread);
    member("kind", heading.kind);
    if (heading.id != 0) member("id", heading.id);
    key("fields");
    open('{');
  }
  std::string end() override { return line_ + "}}\n"; }

  void key(std::string_view name) override {
    text(name);
    line_ += ':';
    follows_value_ = false;
  }
  void open(char bracket) override {
    literal({&bracket, 1});
    follows_value_ = false;
  }
  void close(char bracket) override {
    line_ += bracket;
    follows_value_ = true;
  }

  void none() override { literal("null"); }
  void literal(std::string_view value) override {
    if (std::exchange(follows_value_, true)) line_ += ',';
    line_ += value;
  }
  void text(std::string_view value) override {
    if (is_plain_word(value)) {
      literal("\"");
      (line_ += value) += '"';
    } else {
      const std::string json =
          Json(std::string(value)).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
      literal(text::without_runner_commands(json, "\\u005b"));
    }
  }

  void origin(const Origin& origin) override {
    open('{');
    member("name", origin.name);
    member("entry_point", origin.entry_point);
    member("stack", origin.stack);
    key("location");
    origin.location != nullptr ? place(*origin.location) : none();
    if (!origin.frames.empty()) {
      key("frames");
      open('[');
      for (const Place* frame : origin.frames) place(*frame);
      close(']');
    }
    close('}');
  }

 private:
  // In these two, what is empty or 0 is not known.
  void member(std::string_view name, std::string_view value) {
    key(name);
    value.empty() ? none() : text(value);
  }
  void member(std::string_view name, std::uint64_t value) {
    key(name);
    value == 0 ? none() : literal(std::to_string(value));
  }

  void place(const Place& place) {
    open('{');
    member("file", place.file);
    member("line", place.line);
    member("function", place.function);
    member("module", place.module);
    close('}');
  }

  std::string line_;
  bool follows_value_ = false;
};

}  // namespace

std::unique_ptr<EventLine> make_text_event_line() { return std::make_unique<TextEventLine>(); }
std::unique_ptr<EventLine> make_json_event_line() { return std::make_unique<JsonEventLine>(); }

}  // namespace graphlint::report
