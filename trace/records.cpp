#include "trace/records.h"

namespace graphlint::trace {

void refuse_malformed(std::uint8_t kind) {
  throw DamagedTrace("a record of kind " + std::to_string(kind) + " is malformed");
}

bool RecordSplitter::feed(events::Bytes chunk) {
  const bool continues = !unfinished_.empty();
  if (continues) {
    unfinished_.insert(unfinished_.end(), chunk.begin(), chunk.end());
    chunk = unfinished_;
  }
  const std::uint8_t* next = chunk.data();
  const std::uint8_t* const end = next + chunk.size();
  bool goes_on = true;
  while (next != end) {
    const std::uint8_t* content = next;
    std::uint64_t length = 0;
    const bool has_length = events::get_varint(content, end, length);
    if (has_length && length == 0) {
      goes_on = false;
      break;
    }
    if (length > events::kMaxRecordBytes || (!has_length && content != end)) {
      throw DamagedTrace("a record is larger than the limit of 16 MiB");
    }
    if (!has_length || length > static_cast<std::uint64_t>(end - content)) break;
    sink_.record(*content, {content + 1, length - 1});
    next = content + length;
  }
  passed_ += static_cast<std::uint64_t>(next - chunk.data());
  if (!goes_on) return false;
  if (continues) {
    unfinished_.erase(unfinished_.begin(), unfinished_.begin() + (next - chunk.data()));
  } else {
    unfinished_.assign(next, end);
  }
  return true;
}

}  // namespace graphlint::trace
