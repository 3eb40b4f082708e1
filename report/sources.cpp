#include "report/sources.h"

#include <algorithm>
#include <utility>

#include "text/encoding.h"
#include "trace/error.h"

namespace graphlint::report {
namespace {

namespace fs = std::filesystem;
using trace::Path;

constexpr std::uintmax_t kLargestSourceFile = 8 << 20;

// Judges by the names alone, which must be normal.
std::optional<Path> path_below(const Path& folder, const Path& path) {
  Path rest = path.lexically_relative(folder);
  if (rest.empty() || *rest.begin() == "..") return std::nullopt;
  return rest;
}

bool is_hidden(const Path& file) { return file.filename().native().starts_with('.'); }

std::vector<std::string> split_lines(std::string_view text) {
  text = text::without_byte_order_marks(text);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace

Sources::Sources(const Path& root, std::vector<PathMapping> mappings)
    : root_(fs::weakly_canonical(fs::absolute(root))), mappings_(std::move(mappings)) {}

std::string Sources::path_of(std::string_view recorded_file) const {
  Path path = Path(recorded_file).lexically_normal();
  for (const PathMapping& mapping : mappings_) {
    if (const auto rest = path_below(mapping.from.lexically_normal(), path)) {
      path = (*rest == "." ? mapping.to : mapping.to / *rest).lexically_normal();
      break;
    }
  }
  return path_below(root_, path).value_or(path).string();
}

std::optional<std::string_view> Sources::line(std::string_view recorded_file, std::uint32_t number) const {
  if (number == 0) return std::nullopt;
  const auto [file, is_new] = lines_.try_emplace(path_of(recorded_file));
  if (is_new) file->second = read_lines(file->first);
  if (number > file->second.size()) return std::nullopt;
  return file->second[number - 1];
}

std::vector<std::string> Sources::read_lines(const std::string& path) const {
  std::error_code failure;
  const Path real = fs::canonical(root_ / path, failure);
  const std::optional<Path> inside = failure ? std::nullopt : path_below(root_, real);
  // A CI checkout keeps its access token in .git.
  if (!inside || std::find(inside->begin(), inside->end(), ".git") != inside->end()) return {};
  // Files such as .env and .netrc hold secrets, not code.
  if (is_hidden(path) || is_hidden(real)) return {};
  if (!fs::is_regular_file(real, failure) || fs::file_size(real, failure) > kLargestSourceFile) return {};
  try {
    return split_lines(trace::read_file(real, kLargestSourceFile));
  } catch (const Error&) {
    return {};  // a finding is still worth reporting without its line
  }
}

}  // namespace graphlint::report
