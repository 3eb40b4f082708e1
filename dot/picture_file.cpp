#include "dot/picture_file.h"

#include <fmt/core.h>

#include <boost/crc.hpp>

#include "model/text_match.h"
#include "trace/error.h"

namespace graphlint::dot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMark = "Drawn by graphlint, which may replace this file.";

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string png_comment() {
  constexpr std::string_view kType = "tEXt";
  const std::string chunk = fmt::format("{}Comment{}{}", kType, '\0', kMark);
  boost::crc_32_type checksum;
  checksum.process_bytes(chunk.data(), chunk.size());
  return big_endian(static_cast<std::uint32_t>(chunk.size() - kType.size())) + chunk + big_endian(checksum.checksum());
}

std::string marked(std::string picture, Format format) {
  constexpr std::size_t kPngHeader = 33;  // the signature and the IHDR chunk
  if (format == Format::kDot) return fmt::format("// {}\n{}", kMark, picture);
  if (format == Format::kPng) return picture.insert(kPngHeader, png_comment());
  return picture.insert(picture.find('\n') + 1, fmt::format("<!-- {} -->\n", kMark));
}

}  // namespace

Format format_of(const trace::Path& path) {
  const std::string ending = path.extension().string();
  if (ending == ".svg") return Format::kSvg;
  if (ending == ".png") return Format::kPng;
  std::error_code ignored;
  if (ending == ".dot" || ending == ".gv" || path == "-" || fs::is_other(path, ignored)) return Format::kDot;
  throw Error(fmt::format("cannot tell a format from the name {}: end it in .dot, .svg or .png", path.string()));
}

bool is_picture(const trace::Path& path) {
  constexpr std::size_t kStart = 160;
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && model::contains(trace::read_file(path, kStart), kMark);
}

bool may_replace(const trace::Path& path) {
  std::error_code ignored;
  return path == "-" || !fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored) || is_picture(path);
}

void require_drawable(const trace::Path& path) {
  if (!may_replace(path))
    throw Error(fmt::format("{} is not a picture that graphlint drew, so it is left alone", path.string()));
  format_of(path);
  trace::require_writable(path);
}

std::string picture_for(const Diagram& diagram, const trace::Path& path) {
  const Format format = format_of(path);
  return marked(render(diagram, format), format);
}

void write_picture(const Diagram& diagram, const trace::Path& path) {
  require_drawable(path);
  trace::write_file(path, picture_for(diagram, path));
}

}  // namespace graphlint::dot
