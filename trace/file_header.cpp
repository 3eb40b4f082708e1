#include "trace/file_header.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "trace/error.h"

namespace graphlint::trace {

std::optional<events::FileHeader> read_header(InputFile& file, const Path& path) {
  std::array<std::uint8_t, sizeof(events::FileHeader)> bytes{};
  if (file.read(bytes).size() < bytes.size()) return std::nullopt;
  const auto header = std::bit_cast<events::FileHeader>(bytes);
  const bool is_ours = header.magic == events::kTraceMagic || header.magic == events::kRawLogMagic;
  const std::uint32_t newest =
      header.magic == events::kRawLogMagic ? events::kVersionWithParts : events::kFormatVersion;
  if (is_ours && header.version > newest) {
    throw Error(
        fmt::format("{} was written by a newer graphlint (format {}; this one reads up to {}): upgrade to check it",
                    path.string(), header.version, newest));
  }
  return header;
}

}  // namespace graphlint::trace
