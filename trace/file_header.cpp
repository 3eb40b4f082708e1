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
  if (is_ours && header.version > events::kFormatVersion) {
    throw Error(
        fmt::format("{} was written by a newer graphlint (format {}; this one reads up to {}): upgrade to check it",
                    path.string(), header.version, events::kFormatVersion));
  }
  return header;
}

}  // namespace graphlint::trace
