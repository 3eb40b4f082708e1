#include "recorder/adapters/tokens.h"

#include <algorithm>

namespace graphlint::recorder {
namespace {

// Not <cctype>, which follows the program's locale.
bool is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_' || static_cast<unsigned char>(letter) >= 0x80;
}

std::size_t length_through(std::string_view text, std::string_view end) {
  const std::size_t at = text.find(end, 2);
  return at != std::string_view::npos ? at + end.size() : text.size();
}

// A quote that is not closed spoils only its own line.
std::size_t length_of_string(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text.front() && text[at] != '\n') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

}  // namespace

std::vector<std::string_view> tokenize(std::string_view text, std::string_view word_signs) {
  const auto continues_word = [word_signs](char letter) {
    return is_in_word(letter) || word_signs.find(letter) != std::string_view::npos;
  };
  std::vector<std::string_view> tokens;
  for (std::size_t length = 1; !text.empty(); text.remove_prefix(length), length = 1) {
    if (text.starts_with("//") || text.starts_with("/*")) {
      length = length_through(text, text[1] == '/' ? "\n" : "*/");
    } else if (static_cast<unsigned char>(text.front()) > ' ') {
      if (text.front() == '"' || text.front() == '\'') length = length_of_string(text);
      if (continues_word(text.front()))
        length = static_cast<std::size_t>(std::ranges::find_if_not(text, continues_word) - text.begin());
      tokens.push_back(text.substr(0, length));
    }
  }
  return tokens;
}

bool is_word(std::string_view token) { return !token.empty() && is_in_word(token.front()); }

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    if (tokens[at] == "(" || tokens[at] == "[" || tokens[at] == "{") ++depth;
    if (tokens[at] == ")" || tokens[at] == "]" || tokens[at] == "}") --depth;
    if (depth <= 0) return at;
  }
  return tokens.size();
}

std::vector<Tokens> split_list(Tokens tokens) {
  std::vector<Tokens> items;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const char sign = tokens[at].front();
    if (sign == '(' || sign == '[' || sign == '{' || sign == '<') ++depth;
    if (sign == ')' || sign == ']' || sign == '}' || sign == '>') --depth;
    if (sign != ',' || depth != 0) continue;
    items.push_back(tokens.subspan(begin, at - begin));
    begin = at + 1;
  }
  if (!tokens.empty()) items.push_back(tokens.subspan(begin));
  return items;
}

std::string_view text_of(Tokens tokens) { return {tokens.front().begin(), tokens.back().end()}; }

}  // namespace graphlint::recorder
