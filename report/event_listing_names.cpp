#include "report/event_listing_names.h"

#include <cctype>

namespace graphlint::report::declared {
namespace {

// "cut-off" for "kCutOff" and "CutOff".
std::string with_hyphens(std::string_view identifier) {
  std::string words;
  for (const unsigned char letter : identifier.substr(identifier.starts_with('k') ? 1 : 0)) {
    if (std::isupper(letter) != 0 && !words.empty()) words += '-';
    words += static_cast<char>(std::tolower(letter));
  }
  return words;
}

}  // namespace

std::vector<std::string> names_in_list(std::string_view list) {
  std::vector<std::string> names(1);
  for (const char letter : list) {
    if (letter == ',') {
      names.emplace_back();
    } else if (letter != ' ') {
      names.back() += letter;
    }
  }
  return names;
}

// GCC ends it in "= {a::kOne, (a)2}]" and Clang in "= <a::kOne, 2>]", or as GCC casts.
std::vector<std::string> names_in_signature(std::string_view signature) {
  const std::size_t begin = signature.rfind('=') + 1, end = signature.find_last_not_of("]}>") + 1;
  std::vector<std::string> names = names_in_list(signature.substr(begin, end - begin));
  for (std::string& name : names) {
    const std::size_t scope = name.rfind(':');
    const bool is_named = scope != std::string::npos && name.find(')') == std::string::npos;
    name = is_named ? with_hyphens(std::string_view(name).substr(scope + 1)) : "";
  }
  return names;
}

}  // namespace graphlint::report::declared
