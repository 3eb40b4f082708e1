#include "dump/dump_text.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <set>

#include "model/text_match.h"
#include "text/encoding.h"
#include "trace/error.h"

namespace graphlint::dump {
namespace {

constexpr std::size_t kMostMentions = 1'000'000, kMostClusters = 100'000, kMostAttributes = 32;
constexpr std::size_t kLongestWord = 1024, kLongestLabel = 1 << 20;

bool is_in_word(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '.' || byte >= 0x80;
}

// A name or a number. cgraph splits any other word, such as 1a or 1.2.3, into tokens that nothing here has counted.
bool is_one_token(std::string_view word) {
  const auto points = std::ranges::count(word, '.');
  if (word.find_first_not_of("0123456789.") == std::string_view::npos) return points <= 1;
  return points == 0 && std::isdigit(static_cast<unsigned char>(word.front())) == 0;
}

// The length of the comment that the text begins with; npos if it has no end.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("//") || text.starts_with('#')) return std::min(text.find('\n'), text.size());
  if (!text.starts_with("/*")) return 0;
  const std::size_t end = text.find("*/", 2);
  return end == std::string_view::npos ? end : end + 2;
}

// cgraph's scanner stays inside a string that a file cuts off and spoils the next file, miscounts the lines of labels,
// and has no limits. This pass hands it only whole tokens, in amounts that it can take, on their original lines.
class Screen {
 public:
  Screen(const DumpText& dump, std::string_view text) : dump_(dump), rest_(text) { screened_.reserve(text.size()); }

  std::string run() && {
    while (!rest_.empty()) {
      const char next = rest_.front();
      if (const std::size_t length = comment_length(rest_); length != 0) {
        if (length == std::string_view::npos) refuse("it is cut off inside a comment");
        skip(length);
      } else if (std::isspace(static_cast<unsigned char>(next)) != 0) {
        skip(1);
      } else if (is_closed_) {
        refuse("there is more text after the end of the graph");
      } else if (next == '"') {
        take_string();
      } else if (is_in_word(next)) {
        take_word();
      } else {
        take_punctuation(next);
      }
    }
    if (!is_closed_) refuse("it is cut off before the graph's closing brace");
    return std::move(screened_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { dump_.refuse(line_, cause); }

  void skip(std::size_t length) {
    end_lines(static_cast<std::size_t>(std::ranges::count(rest_.substr(0, length), '\n')));
    rest_.remove_prefix(length);
  }

  void end_lines(std::size_t count) {
    line_ += count;
    count == 0 ? screened_.append(" ") : screened_.append(count, '\n');
  }

  void note_token(std::size_t length) {
    previous_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
  }

  void note_name(std::size_t length) {
    if (!in_attributes_ && ++mentions_ > kMostMentions)
      refuse("it names nodes more often than the limit of 1,000,000 times");
    if (previous_ == "=" && !(in_attributes_ && has_one_owner_)) longest_shared_ = std::max(longest_shared_, length);
    require_room_for_shared_values();
    note_token(length);
  }

  // A default, or a value on a chain of edges, is written once but read again for everything that has it.
  void require_room_for_shared_values() const {
    if (longest_shared_ * (mentions_ + clusters_) > kLargestDump)
      refuse("with its shared attributes written out, it is larger than the limit of 128 MiB");
  }

  // Before a list of attributes.
  [[nodiscard]] bool follows_one_node_or_edge() const {
    const auto is_keyword = [this](std::string_view keyword) {
      return previous_.size() == keyword.size() && strncasecmp(previous_.data(), keyword.data(), keyword.size()) == 0;
    };
    const bool is_name = previous_.starts_with('"') || is_in_word(previous_.front());
    return is_name && !in_chain_ && !is_keyword("node") && !is_keyword("edge") && !is_keyword("graph");
  }

  void take_word() {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
    if (length > kLongestWord) refuse("a name is longer than the limit of 1,024 bytes");
    if (!is_one_token(rest_.substr(0, length)))
      refuse(fmt::format("it is not valid DOT: {:.80} is neither a name nor a number", rest_.substr(0, length)));
    screened_ += rest_.substr(0, length);
    note_name(length);
  }

  void take_string() {
    constexpr std::size_t kLongestPiece = 8 << 10;  // cgraph's buffer holds 16 KiB
    std::size_t at = 1, lines = 0, piece_begin = screened_.size();
    screened_ += '"';
    for (; at < rest_.size() && rest_[at] != '"'; ++at) {
      if (at > kLongestLabel) refuse("a label is longer than the limit of 1 MiB");
      if (screened_.size() - piece_begin > kLongestPiece) {
        screened_ += "\"+\"";
        piece_begin = screened_.size();
      }
      const bool is_escaped = rest_[at] == '\\' && at + 1 < rest_.size();
      if (is_escaped) ++at;
      if (rest_[at] == '\0') refuse("it holds a zero byte, so it is no text");
      if (rest_[at] == '\n') {
        ++lines;
        if (!is_escaped) screened_ += "\\n";
      } else {
        if (is_escaped) screened_ += '\\';
        screened_ += rest_[at];
      }
    }
    if (at >= rest_.size()) refuse("it is cut off inside the quoted text that begins on this line");
    screened_ += '"';
    end_lines(lines);
    note_name(at + 1);
  }

  void take_punctuation(char next) {
    const bool is_arrow = rest_.starts_with("->");
    // An edge between two groups stands for every pair of their nodes.
    if ((is_arrow && previous_ == "}") || (next == '{' && in_edge_) || (next == ',' && !in_attributes_))
      refuse("it is no CUDA graph dump: it groups nodes in one statement");
    if (!is_arrow && !model::contains("{}[]=;,:-", rest_.substr(0, 1)))
      refuse(fmt::format("it is no CUDA graph dump: byte {:#04x} is out of place", static_cast<unsigned char>(next)));
    if (next == '{' && ++depth_ > 2) refuse("it is no CUDA graph dump: its clusters are nested");
    if (next == '{' && ++clusters_ > kMostClusters) refuse("it has more than the limit of 100,000 clusters");
    require_room_for_shared_values();
    if (next == '[' && previous_ != "]") has_one_owner_ = follows_one_node_or_edge();
    if (next == '}') is_closed_ = --depth_ <= 0;
    if (next == '[' || next == ']') in_attributes_ = next == '[';
    if (next == '=' && attributes_.insert(previous_).second && attributes_.size() > kMostAttributes)
      refuse("it has more than the limit of 32 kinds of attribute");
    const bool was_in_edge = in_edge_;
    in_edge_ = is_arrow || (in_edge_ && !model::contains(";[}", rest_.substr(0, 1)));
    in_chain_ = in_edge_ && (in_chain_ || (is_arrow && was_in_edge));
    screened_ += rest_.substr(0, is_arrow ? 2 : 1);
    note_token(is_arrow ? 2 : 1);
  }

  const DumpText& dump_;
  std::string_view rest_, previous_;
  std::string screened_;
  std::set<std::string_view> attributes_;
  std::size_t line_ = 1, mentions_ = 0, clusters_ = 0, longest_shared_ = 0;
  int depth_ = 0;
  bool in_attributes_ = false, has_one_owner_ = false, in_edge_ = false, in_chain_ = false, is_closed_ = false;
};

}  // namespace

DumpText::DumpText(std::string_view bytes, std::string name) : name_(std::move(name)) {
  if (bytes.size() > kLargestDump) throw Error(fmt::format("{} is larger than the limit of 128 MiB for a dump", name_));
  if (text::is_utf16(bytes)) throw Error(name_ + " is UTF-16; save it as UTF-8");
  text_ = text::with_unix_line_breaks(text::without_byte_order_marks(bytes));
}

bool DumpText::begins_like_dot() const {
  std::string_view rest = text_;
  while (!rest.empty()) {
    const std::size_t length = std::isspace(static_cast<unsigned char>(rest.front())) != 0 ? 1 : comment_length(rest);
    if (length == 0) break;
    rest.remove_prefix(std::min(length, rest.size()));
  }
  const auto word = std::string_view(rest.begin(), std::ranges::find_if_not(rest, is_in_word));
  return model::is_any(word, {"digraph", "graph", "strict"});
}

cgraph::OwnedGraph DumpText::parse(const cgraph::Session& /*session*/) const {
  if (!begins_like_dot()) refuse(1, "it is no CUDA graph dump: it does not begin with \"digraph\"");
  std::string screened = Screen(*this, text_).run();
  screened.erase(screened.rfind('}') + 1);
  agreadline(1);
  cgraph::OwnedGraph graph(agmemread(screened.c_str()));
  if (graph && agerrors() == 0) return graph;

  constexpr std::string_view kBeforeLine = "in line ";
  const std::string message = cgraph::last_error();
  const std::size_t at = message.find(kBeforeLine);
  if (at == std::string::npos) throw Error(name_ + ": it is not valid DOT");
  std::size_t line = 1;
  std::from_chars(message.data() + at + kBeforeLine.size(), message.data() + message.size(), line);
  refuse(line, fmt::format("it is not valid DOT: syntax error{:.80}",
                           message.substr(std::min(message.size(), message.find(" near ")))));
}

void DumpText::refuse(std::size_t line, std::string_view cause) const {
  throw Error(fmt::format("{}:{}: {}", name_, line, cause));
}

void DumpText::refuse_at(std::string_view identifier, std::string_view cause) const {
  constexpr int kMostTries = 1000;
  const auto is_whole = [&](std::size_t at) {
    const std::size_t end = at + identifier.size();
    return (at == 0 || !is_in_word(text_[at - 1])) && (end == text_.size() || !is_in_word(text_[end]));
  };
  identifier = identifier.substr(0, kLongestWord);
  std::size_t at = text_.find(identifier);
  for (int tries = 0; at != std::string_view::npos && !is_whole(at) && tries < kMostTries; ++tries)
    at = text_.find(identifier, at + 1);
  const std::string_view before = std::string_view(text_).substr(0, at == std::string_view::npos ? 0 : at);
  refuse(static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1, cause);
}

}  // namespace graphlint::dump
