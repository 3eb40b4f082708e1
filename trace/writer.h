// Writes a sealed trace: a header, the size of its content, and its records as one zstd frame.
#pragma once

#include <memory>
#include <string>

#include "trace/files.h"
#include "trace/records.h"

struct ZSTD_CCtx_s;

namespace graphlint::trace {

class TraceWriter final : public RecordSink {
 public:
  explicit TraceWriter(const Path& path);

  void record(std::uint8_t kind, events::Bytes payload) override;

  // Until this succeeds, a previous trace of the same name stays as it was.
  void commit();

  // As OutputFile's.
  [[nodiscard]] InputFile open_for_reading() const { return file_.open_for_reading(); }

 private:
  void compress(bool is_last);

  OutputFile file_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  std::string pending_, compressed_;
  std::uint64_t content_bytes_ = 0;
};

}  // namespace graphlint::trace
