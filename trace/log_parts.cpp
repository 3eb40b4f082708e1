// A packed file holds, for each part, 8 bytes of size and then one zstd frame.
#include "trace/log_parts.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "trace/error.h"
#include "trace/events/raw_log.h"

namespace graphlint::trace {
namespace {

using FrameSize = std::uint64_t;

// The record that fills a part begins in its last window.
constexpr std::uint64_t kLargestPart = 2 * events::kPartBytes + events::kMaxRecordBytes;

std::vector<char> packed_form_of(const std::string& part) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_checksumFlag, 1);
  std::vector<char> packed(sizeof(FrameSize) + ZSTD_compressBound(part.size()));
  const FrameSize size =
      ZSTD_compress2(compressor.get(), &packed[sizeof size], packed.size() - sizeof size, part.data(), part.size());
  if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
  std::memcpy(packed.data(), &size, sizeof size);
  packed.resize(sizeof size + size);
  return packed;
}

bool write_durably(const Path& path, std::uint64_t offset, std::span<const char> bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (file < 0) return false;
  const bool is_written =
      pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes) && fdatasync(file) == 0;
  return close(file) == 0 && is_written;
}

}  // namespace

Path path_of_part(const Path& log, std::uint64_t part) {
  return part != 0 ? Path(fmt::format("{}.{}", log.string(), part)) : log;
}

Path packed_path_of(const Path& log) { return log.string() + events::kPackedSuffix; }

bool LogPacker::pack_some() {
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder_, ignored), end; entry != end; entry.increment(ignored)) {
    if (entry->path().extension() == ".1") logs_.try_emplace(Path(entry->path()).replace_extension());
  }
  bool has_packed = false;
  for (auto& [log, progress] : logs_) {
    if (!exists(path_of_part(log, progress.next_part + 1), ignored)) continue;
    try {
      pack_next(log, progress);
      has_packed = true;
    } catch (const std::exception&) {
      continue;  // the disk may have room again next time; the log's cap stands meanwhile
    }
  }
  return has_packed;
}

void LogPacker::pack_next(const Path& log, Progress& progress) {
  const Path part = path_of_part(log, progress.next_part);
  const std::vector<char> packed = packed_form_of(read_file(part));
  if (!write_durably(packed_path_of(log), progress.packed_bytes, packed)) throw Error("cannot pack " + part.string());
  std::filesystem::remove(part);
  progress = {progress.next_part + 1, progress.packed_bytes + packed.size()};
}

std::optional<std::vector<std::uint8_t>> PackedParts::unpack(std::uint64_t part) {
  if (std::error_code ignored; !exists(path_, ignored)) return std::nullopt;
  InputFile file(path_);
  FrameSize size = 0;
  for (;; ++part_, offset_ += sizeof size + size) {
    std::array<std::uint8_t, sizeof size> size_bytes{};
    file.seek(offset_);
    if (file.read(size_bytes).size() < sizeof size) return std::nullopt;
    size = std::bit_cast<FrameSize>(size_bytes);
    if (size > ZSTD_compressBound(kLargestPart)) throw DamagedTrace(path_.string() + " has a part that is too large");
    if (part_ == part) break;
  }
  std::vector<std::uint8_t> frame(size);
  if (file.read(frame).size() < size) return std::nullopt;
  const std::uint64_t content_size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::vector<std::uint8_t> content(content_size <= kLargestPart ? content_size : 0);
  const std::size_t status = ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size());
  if (ZSTD_isError(status) != 0)
    throw DamagedTrace(fmt::format("{} does not decompress ({})", path_.string(), ZSTD_getErrorName(status)));
  return content;
}

}  // namespace graphlint::trace
