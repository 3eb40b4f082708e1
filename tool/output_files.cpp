#include "tool/output_files.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>

#include "dot/picture_file.h"
#include "dump/dump.h"
#include "model/text_match.h"
#include "text/encoding.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using trace::Path;

// Devices go by their names, since /dev/stdout and /dev/stderr may well lead to one terminal.
Path identity_of(const Path& path) {
  if (path == "-") return path;
  std::error_code failure;
  const Path absolute = fs::absolute(path), real = fs::weakly_canonical(absolute, failure);
  return failure || fs::is_other(path, failure) ? absolute.lexically_normal() : real;
}

// In any layout, since a formatter may have been over the file. A schema has the key too, but with an object.
bool has_json_member(std::string_view json, std::string_view key, std::string_view value_start) {
  const std::string member = fmt::format("\"{}\":", key);
  for (std::size_t at = json.find(member); at != std::string_view::npos; at = json.find(member, at + 1)) {
    const std::string_view value = json.substr(at + member.size());
    if (value_start.empty() ? !value.empty() && value.front() >= '0' && value.front() <= '9'
                            : value.starts_with(value_start))
      return true;
  }
  return false;
}

std::optional<OutputKind> kind_of_content(std::string content) {
  content.erase(0, content.size() - text::without_byte_order_marks(content).size());
  std::erase_if(content,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r'; });
  if (content.starts_with("<?xml") && model::contains(content, "<testsuitename=\"graphlint\""))
    return OutputKind::kJunit;
  if (content.starts_with("<!doctypehtml>") && model::contains(content, "<title>graphlintreport</title>"))
    return OutputKind::kPage;
  // A baseline may begin with a comment, or with a merge conflict that writing it anew is to settle.
  const bool is_object = content.starts_with('{');
  if ((is_object || (model::starts_with_any(content, {"/", "<<<<<<<"}) && !model::contains(content, "#include"))) &&
      has_json_member(content, "graphlint_baseline", ""))
    return OutputKind::kBaseline;
  if (!is_object) return std::nullopt;
  if (has_json_member(content, "graphlint_report", "")) return OutputKind::kReport;
  if (has_json_member(content, "graphlint_diff", "")) return OutputKind::kDiff;
  if (has_json_member(content, "driver", "{") && has_json_member(content, "name", "\"graphlint\""))
    return OutputKind::kSarif;
  return std::nullopt;
}

const char* name_of_kind(OutputKind kind) {
  constexpr std::array kNames{"JSON report", "SARIF report", "JUnit report", "report page",
                              "baseline",    "diff",         "picture"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void require_same_kind(const char* option, const Path& path, OutputKind kind) {
  constexpr std::size_t kEnough = 16 << 20;
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(path, ignored)) return;
  std::string content = trace::read_file(path, kEnough);
  if (content.find_first_not_of(" \t\r\n") == std::string::npos) return;
  const std::optional<OutputKind> found =
      dot::is_picture(path) ? OutputKind::kPicture : kind_of_content(std::move(content));
  if (found == kind) return;
  if (found)
    throw Error(fmt::format("{} would overwrite the {} {}; give it a file of its own", option, name_of_kind(*found),
                            path.string()));
  throw Error(fmt::format(
      "{} would overwrite {}, which is not a {} that graphlint wrote; name another file, or delete this one", option,
      path.string(), name_of_kind(kind)));
}

}  // namespace

void OutputFiles::claim(const char* option, const Path& path) {
  const auto [owner, is_new] = options_by_file_.emplace(identity_of(path), option);
  if (is_new || path == "/dev/null") return;
  throw Error(fmt::format("{} and {} cannot both use {}", owner->second, option,
                          path == "-" ? "standard output" : path.string()));
}

// `check --sarif a.trace b.trace` is an easy slip, and a recording can be costly to make again.
void OutputFiles::claim_report(const char* option, const Path& path, OutputKind kind) {
  claim(option, path);
  if (path != "-" && fs::is_regular_file(path) && trace::is_recording(path))
    throw Error(fmt::format("{} would overwrite the trace {}; give it a file of its own", option, path.string()));
  if (dump::is_dump(path) && !dot::is_picture(path))
    throw Error(fmt::format("{} would overwrite the dump {}; give it a file of its own", option, path.string()));
  if (kind == OutputKind::kPicture) return dot::require_drawable(path);
  require_same_kind(option, path, kind);
  trace::require_writable(path);
}

}  // namespace graphlint::tool
