#include "tool/option_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <utility>

#include "model/text_match.h"
#include "report/spelling.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

struct Quantity {
  long double number = 0;  // holds every 64-bit integer exactly
  std::string unit;        // in lower case
};

// Advances `next` past a number with no sign, and the letters that follow it.
std::optional<Quantity> take_quantity(const char*& next) {
  const auto is = [&next](int (*test)(int)) { return test(static_cast<unsigned char>(*next)) != 0; };
  while (is(isspace) || *next == '+') ++next;
  if (!is(isdigit) && *next != '.') return std::nullopt;
  char* end = nullptr;
  Quantity quantity{.number = std::strtold(next, &end)};
  if (std::exchange(next, end) == end) return std::nullopt;
  while (is(isspace)) ++next;
  while (is(isalpha)) quantity.unit += static_cast<char>(std::tolower(static_cast<unsigned char>(*next++)));
  return quantity;
}

std::optional<Quantity> only_quantity(const std::string& value) {
  const char* next = value.c_str();
  const std::optional<Quantity> quantity = take_quantity(next);
  return *next == '\0' ? quantity : std::nullopt;
}

// 0 if it is no unit of time.
long double seconds_in(std::string_view unit) {
  if (unit == "ms") return 0.001L;
  if (model::is_any(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
  if (model::is_any(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
  if (model::is_any(unit, {"h", "hr", "hour", "hours"})) return 3600;
  return model::is_any(unit, {"d", "day", "days"}) ? 86400 : 0;
}

// 0 if it is no unit of size.
long double bytes_in(std::string_view unit) {
  if (model::is_any(unit, {"", "b"})) return 1;
  const std::size_t power = std::string_view("kmgtpe").find(unit.front());
  if (power == std::string_view::npos || !model::is_any(unit.substr(1), {"", "b", "i", "ib"})) return 0;
  return std::ldexp(1024.0L, 10 * static_cast<int>(power));
}

}  // namespace

Setter set_text(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}

Setter add_text(std::vector<std::string>& texts) {
  return [&texts](const std::string& value) { texts.push_back(value); };
}

Setter set_flag(bool& flag) {
  return [&flag](std::string value) {
    for (char& letter : value) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    flag = model::is_any(value, {"true", "t", "yes", "y", "on", "enable", "1"});
    if (!flag && !model::is_any(value, {"false", "f", "no", "n", "off", "disable", "0"}))
      throw Error("it takes no value, other than true or false");
  };
}

Setter set_choice(std::string& choice, std::string_view kind, std::vector<std::string_view> choices) {
  return [&choice, kind, choices = std::move(choices)](const std::string& value) {
    if (std::ranges::find(choices, value) == choices.end()) throw Error(report::unknown_word(kind, value, choices));
    choice = value;
  };
}

Setter add_choices(std::set<std::string>& chosen, std::string_view kind, std::vector<std::string_view> choices) {
  return [&chosen, kind, choices = std::move(choices)](std::string list) {
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    std::string word;
    if (!(words >> word)) throw Error(fmt::format("it needs the name of a {}", kind));
    do {
      if (std::ranges::find(choices, word) == choices.end()) throw Error(report::unknown_word(kind, word, choices));
      chosen.insert(word);
    } while (words >> word);
  };
}

Setter set_range(NumberRange& range) {
  return [&range](const std::string& value) {
    const auto number_in = [](const std::string& text) {
      const std::optional<Quantity> quantity = only_quantity(text.substr(0, text.find_last_not_of(' ') + 1));
      if (!quantity || !quantity->unit.empty() || quantity->number != std::floor(quantity->number) ||
          quantity->number > UINT64_MAX)
        throw Error("it takes a range of whole numbers, such as 5-20, or 5- for all from the fifth");
      return static_cast<std::uint64_t>(quantity->number);
    };
    const std::size_t dash = value.find('-');
    range.first = number_in(value.substr(0, dash));
    range.last = dash == std::string::npos ? range.first
                 : value.ends_with('-')    ? UINT64_MAX
                                           : number_in(value.substr(dash + 1));
    if (range.first == 0) throw Error("they are counted from 1");
    if (range.last < range.first) throw Error("its last number is smaller than its first");
  };
}

Setter set_number(std::uint32_t& number, std::uint32_t lowest, std::uint32_t highest) {
  return [&number, lowest, highest](const std::string& value) {
    const std::optional<Quantity> read = only_quantity(value);
    const bool is_whole = read && read->unit.empty() && read->number == std::floor(read->number);
    if (!is_whole || read->number < lowest || read->number > highest) {
      const bool is_open = highest == UINT32_MAX && !(is_whole && read->number > highest);
      throw Error(fmt::format("'{}' is not a whole number from {} {}", value, lowest,
                              is_open ? "up" : fmt::format("to {}", highest)));
    }
    number = static_cast<std::uint32_t>(read->number);
  };
}

Setter set_seconds(std::uint32_t& seconds) {
  return [&seconds](const std::string& value) {
    long double total = 0;
    for (const char* next = value.c_str(); *next != '\0';) {
      const bool is_first = next == value.c_str();
      const std::optional<Quantity> part = take_quantity(next);
      const long double unit = !part ? 0 : part->unit.empty() && is_first && *next == '\0' ? 1 : seconds_in(part->unit);
      if (unit == 0) throw Error(fmt::format("'{}' is not a time such as 90 (seconds), 10m or 1h30m", value));
      total += part->number * unit;
    }
    if (total == 0) throw Error("the time must be more than zero");
    if (total > UINT32_MAX) throw Error(fmt::format("'{}' is too long", value));
    // By way of a double, so that 0.1m is not a hair over 6 seconds.
    seconds = static_cast<std::uint32_t>(std::max(1.0, std::ceil(static_cast<double>(total))));
  };
}

Setter set_bytes(std::uint64_t& bytes) {
  return [&bytes](const std::string& value) {
    if (value == "-1") return void(bytes = UINT64_MAX);
    if (value.starts_with('-')) throw Error("a size cannot be negative");
    const std::optional<Quantity> read = only_quantity(value);
    const long double unit = read ? bytes_in(read->unit) : 0;
    if (unit == 0) throw Error(fmt::format("'{}' is not a size such as 4096 (bytes), 500MiB or 1.5GiB", value));
    const long double total = std::ceil(read->number * unit);
    if (total > UINT64_MAX) throw Error(fmt::format("'{}' is too large; -1 stands for no limit", value));
    bytes = static_cast<std::uint64_t>(total);
  };
}

}  // namespace graphlint::tool
