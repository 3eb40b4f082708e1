#include "report/saved_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/escape.h"
#include "text/encoding.h"
#include "trace/error.h"

namespace graphlint::report {
namespace {

constexpr std::size_t kLargestFile = 16 << 20;

}  // namespace

std::string read_saved_text(const trace::Path& path) {
  const std::string bytes = trace::read_file(path, kLargestFile + 1);
  if (bytes.size() > kLargestFile) throw Error(path.string() + " is larger than the limit of 16 MiB");
  if (text::is_utf16(bytes)) throw Error(path.string() + " is UTF-16; save it as UTF-8");
  if (bytes.find('\0') != std::string::npos)
    throw Error(path.string() + " holds a zero byte, so it is no text; save it as UTF-8");
  std::string text = text::with_unix_line_breaks(text::without_byte_order_marks(bytes));
  if (const std::string valid = valid_utf8(text); valid != text) {
    const auto line = std::count(text.begin(), std::ranges::mismatch(text, valid).in1, '\n') + 1;
    throw Error(fmt::format("{}:{}: this line is not UTF-8; save the file as UTF-8", path.string(), line));
  }
  return text;
}

}  // namespace graphlint::report
