// The first bytes of a raw log or a sealed trace.
#pragma once

#include <cstdint>
#include <optional>

#include "trace/events/raw_log.h"
#include "trace/files.h"

namespace graphlint::trace {

constexpr std::uint64_t kMaxContentBytes = std::uint64_t{4} << 40;

// Nothing if the file is too short to have one. Refuses a version that this graphlint cannot read.
std::optional<events::FileHeader> read_header(InputFile& file, const Path& path);

}  // namespace graphlint::trace
