#include "trace/reader.h"

#include <fmt/core.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <memory>
#include <string_view>

#include "trace/file_header.h"
#include "trace/lost_processes.h"

namespace graphlint::trace {
namespace {

namespace fs = std::filesystem;

void read_sealed(InputFile& file, const Path& path, const ReadOptions& options, RecordSink& sink) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> size_bytes{};
  if (file.read(size_bytes).size() < size_bytes.size()) return;
  const auto declared = std::bit_cast<std::uint64_t>(size_bytes);
  if (declared > kMaxContentBytes) throw Error(path.string() + " holds more than the limit of 4 TiB of events");

  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::vector<std::uint8_t> compressed(ZSTD_DStreamInSize()), content(ZSTD_DStreamOutSize());
  RecordSplitter splitter(sink);
  std::uint64_t produced = 0;
  for (events::Bytes chunk; !(chunk = file.read(compressed)).empty();) {
    ZSTD_inBuffer input{chunk.data(), chunk.size(), 0};
    for (bool may_have_more = true; may_have_more;) {
      ZSTD_outBuffer output{content.data(), content.size(), 0};
      const std::size_t status = ZSTD_decompressStream(decompressor.get(), &output, &input);
      if (ZSTD_isError(status) != 0)
        throw DamagedTrace(fmt::format("it does not decompress ({})", ZSTD_getErrorName(status)));
      if ((produced += output.pos) > declared) throw DamagedTrace("it decompresses to more than its header says");
      if (!splitter.feed({content.data(), output.pos})) throw DamagedTrace("it has an empty record");
      if (options.progress) options.progress(static_cast<double>(produced) / static_cast<double>(declared + 1));
      may_have_more = input.pos < input.size || output.pos == output.size;
    }
  }
}

void read_folder(const Path& folder, const ReadOptions& options, RecordSink& sink) {
  seal(raw_logs_in(folder), {.recorder_loaded = true, .lost_processes = lost_processes_in(folder)}, options, sink);
}

void read_any(InputFile& file, const ReadOptions& options, RecordSink& sink) {
  const Path& path = file.path();
  const auto header = read_header(file, path);
  if (header && header->magic == events::kTraceMagic) return read_sealed(file, path, options, sink);
  if (header && header->magic == events::kRawLogMagic)
    return void(seal({path}, {.recorder_loaded = true}, options, sink));
  throw Error(path.string() + (is_recording(path) ? " was cut off inside its header, so nothing is left to check"
                                                  : " is not a graphlint trace"));
}

void name_if_damaged(const Path& path, const auto& read) {
  try {
    read();
  } catch (const DamagedTrace& damage) {
    throw Error(fmt::format("{} cannot be read: {}", path.string(), damage.what()));
  }
}

}  // namespace

bool is_recording(const Path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return fs::exists(path / events::kLoadedMark, ignored);
  const std::string start = read_file(path, sizeof(events::Magic));
  const auto begins = [&start](const events::Magic& magic) {
    return std::string_view(magic.data(), magic.size()).starts_with(start);
  };
  return !start.empty() && (begins(events::kTraceMagic) || begins(events::kRawLogMagic));
}

void read_trace(const Path& path, const ReadOptions& options, RecordSink& sink) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return name_if_damaged(path, [&] { read_folder(path, options, sink); });
  InputFile file(path);
  read_trace(file, options, sink);
}

void read_trace(InputFile& file, const ReadOptions& options, RecordSink& sink) {
  name_if_damaged(file.path(), [&] { read_any(file, options, sink); });
}

}  // namespace graphlint::trace
