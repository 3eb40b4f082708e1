#include "trace/log_reader.h"

#include <algorithm>

namespace graphlint::trace {

void LogReader::read_new_records(RecordSink& sink, const std::function<void(std::uint64_t)>& on_progress) {
  const auto show_progress = [&] {
    if (on_progress) on_progress(plain_bytes_ + packed_.bytes_passed());
  };
  for (;; ++part_, offset_ = 0) {
    RecordSplitter splitter(sink);
    const Reached reached = read_part(splitter, show_progress);
    offset_ += splitter.bytes_of_whole_records();
    const bool is_full =
        reached == Reached::kEndOfFile && offset_ >= events::kPartBytes && !splitter.is_inside_record();
    if (is_full) continue;
    missing_part_ = reached != Reached::kLastRecord ? std::optional(part_) : std::nullopt;
    return;
  }
}

// The part itself is tried first, since it is deleted only after it has been packed.
LogReader::Reached LogReader::read_part(RecordSplitter& splitter, const std::function<void()>& on_chunk) {
  if (std::optional<InputFile> file = InputFile::open_if_there(path_of_part(log_, part_))) {
    std::vector<std::uint8_t> buffer(1 << 18);
    file->seek(offset_);
    for (events::Bytes chunk; !(chunk = file->read(buffer)).empty(); on_chunk()) {
      if (!splitter.feed(chunk)) return Reached::kLastRecord;
      plain_bytes_ += chunk.size();
    }
    return Reached::kEndOfFile;
  }
  const auto content = part_ != 0 ? packed_.unpack(part_) : std::nullopt;
  if (!content) return Reached::kNoSuchPart;
  on_chunk();
  return splitter.feed(events::Bytes(*content).subspan(std::min(offset_, content->size()))) ? Reached::kEndOfFile
                                                                                            : Reached::kLastRecord;
}

}  // namespace graphlint::trace
