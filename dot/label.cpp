#include "dot/label.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/encoding.h"
#include "text/printable.h"

namespace graphlint::dot {
namespace {

std::u32string letters_of(std::string_view text, std::size_t most) {
  std::u32string letters;
  while (!text.empty()) {
    if (letters.size() == most) return letters + U'…';
    const char32_t letter = text::take_character(text).code;
    letters += letter != '\n' && text::is_unprintable(letter) ? text::kReplacementCharacter.code : letter;
  }
  return letters;
}

// Graphviz expands \N and its kind in every label, and entities too.
std::string escaped(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) {
    if (letter == '\\') {
      text += "\\\\";
    } else if (std::u32string_view(U"&<>\"]").find(letter) != std::u32string_view::npos) {
      text += fmt::format("&#{};", static_cast<unsigned>(letter));
    } else {
      text::append_character(text, letter == '\n' ? U' ' : letter);
    }
  }
  return text::without_runner_commands(text, "&#91;");
}

std::u32string_view take_row(std::u32string_view& rest, std::size_t columns) {
  std::size_t length = rest.size();
  if (length > columns) {
    const std::size_t gap = rest.find_last_of(U" <(", columns - 1), joint = rest.find_last_of(U"_,", columns - 1);
    const auto is_late = [columns](std::size_t at) { return at != std::u32string_view::npos && at >= columns / 3; };
    length = is_late(gap) ? gap + (rest[gap] == ' ' ? 1 : 0) : is_late(joint) ? joint + 1 : columns;
  }
  const std::u32string_view row = rest.substr(0, length);
  rest.remove_prefix(length);
  return row;
}

// Graphviz has no font to measure. These are rough widths of DejaVu Sans, which Verdana shares.
std::size_t room_for(std::u32string_view row, double points) {
  double ems = 0;
  for (const char32_t letter : row) {
    const auto is_among = [letter](std::u32string_view letters) { return letters.find(letter) != letters.npos; };
    ems += letter >= 0x2000 || is_among(U"mMW@%") ? 1
           : is_among(U"<>#+=~^&w×")              ? 0.84
           : is_among(U" .,:;'ijlI/")             ? 0.32
           : is_among(U"()[]frt-")                ? 0.40
           : letter >= 'A' && letter <= 'Z'       ? 0.71
                                                  : 0.62;
  }
  return static_cast<std::size_t>(ems * points) + 3;
}

bool is_bold(Line::Tone tone) { return tone == Line::Tone::kTitle || tone == Line::Tone::kAlarm; }
int points_of(Line::Tone tone) { return tone == Line::Tone::kQuiet ? 10 : 11; }

std::size_t width_of(std::u32string_view row, Line::Tone tone) {
  return room_for(row, points_of(tone) * (is_bold(tone) ? 1.13 : 1.0));
}

template <class Visit>
void for_each_row(std::span<const Line> lines, std::size_t columns, Visit visit) {
  constexpr std::size_t kMostRows = 3;
  for (const Line& line : lines) {
    const std::u32string letters = letters_of(line.text.empty() ? " " : line.text, kMostRows * columns);
    for (std::u32string_view rest = letters; !rest.empty();) visit(take_row(rest, columns), line.tone);
  }
}

std::string row_markup(std::u32string_view row, Line::Tone tone) {
  const char* colour = tone == Line::Tone::kAlarm ? kAlarmColour : tone == Line::Tone::kQuiet ? "#3d4852" : "#111418";
  const std::string text = escaped(row);
  return fmt::format(R"(<TR><TD ALIGN="LEFT" WIDTH="{}"><FONT POINT-SIZE="{}" COLOR="{}">{}</FONT></TD></TR>)",
                     width_of(row, tone), points_of(tone), colour, is_bold(tone) ? "<B>" + text + "</B>" : text);
}

}  // namespace

std::string tooltip_text(std::string_view text) {
  constexpr std::size_t kLongest = 3000;  // cgraph cannot read a string of over 16 KiB back
  std::string tooltip;
  for (const char32_t letter : letters_of(text, kLongest)) {
    // Graphviz expands entities in a tooltip once, and backslashes twice.
    if (letter == '&') {
      tooltip += "&amp;";
    } else if (letter == '\\') {
      tooltip += R"(\\\\)";
    } else if (letter == '\n') {
      tooltip += "\\n";
    } else {
      text::append_character(tooltip, letter);
    }
  }
  return text::without_runner_commands(tooltip, "&#91;");
}

std::string label_markup(std::span<const Line> lines, std::size_t columns) {
  std::string markup = R"(<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="1">)";
  for_each_row(lines, columns,
               [&markup](std::u32string_view row, Line::Tone tone) { markup += row_markup(row, tone); });
  return markup + "</TABLE>";
}

Size label_size(std::span<const Line> lines, std::size_t columns) {
  Size size;
  for_each_row(lines, columns, [&size](std::u32string_view row, Line::Tone tone) {
    size = {std::max(size.width, width_of(row, tone)), size.height + static_cast<std::size_t>(points_of(tone)) + 3};
  });
  return size;
}

}  // namespace graphlint::dot
