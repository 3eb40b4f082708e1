// Splits a compiler's text into words, strings and single signs, leaving out white space and C++'s comments.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace graphlint::recorder {

using Tokens = std::span<const std::string_view>;

// A word has letters, digits, underscores and any of `word_signs`. A string keeps its quotes.
std::vector<std::string_view> tokenize(std::string_view text, std::string_view word_signs = "");

bool is_word(std::string_view token);

// Empty beyond either end, so that a neighbour can be looked at without a check.
inline std::string_view token_at(Tokens tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index] : std::string_view{};
}

// The index of the bracket that closes the round, square or curly one at `open`, or else the number of tokens.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

// Splits at the commas that lie outside all brackets, angled ones included.
std::vector<Tokens> split_list(Tokens tokens);

// The text from the first token to the last. There must be one.
std::string_view text_of(Tokens tokens);

}  // namespace graphlint::recorder
