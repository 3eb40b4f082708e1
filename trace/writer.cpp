#include "trace/writer.h"

#include <zstd.h>

#include <algorithm>
#include <array>

#include "trace/file_header.h"

namespace graphlint::trace {
namespace {

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

TraceWriter::TraceWriter(const Path& path)
    : file_(path), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx), compressed_(ZSTD_CStreamOutSize(), '\0') {
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  file_.write(bytes_of(events::FileHeader{.magic = events::kTraceMagic}));
  file_.write(bytes_of(kMaxContentBytes));  // stands if the output is a pipe
}

void TraceWriter::record(std::uint8_t kind, events::Bytes payload) {
  std::array<std::uint8_t, events::kMaxVarintBytes + 1> prefix{};
  std::uint8_t* end = events::put_varint(prefix.data(), payload.size() + 1);
  *end++ = kind;
  pending_.append(reinterpret_cast<const char*>(prefix.data()), static_cast<std::size_t>(end - prefix.data()));
  pending_.append(reinterpret_cast<const char*>(payload.data()), payload.size());
  // A cut loses the block that it falls in, so blocks stay small next to what came before them.
  if (pending_.size() >= std::clamp<std::uint64_t>(content_bytes_ / 16, 256, ZSTD_BLOCKSIZE_MAX)) compress(false);
}

void TraceWriter::commit() {
  compress(true);
  file_.overwrite_at(sizeof(events::FileHeader), bytes_of(content_bytes_));
  file_.commit();
}

void TraceWriter::compress(bool is_last) {
  ZSTD_inBuffer input{pending_.data(), pending_.size(), 0};
  for (std::size_t left = 1; left != 0;) {
    ZSTD_outBuffer output{compressed_.data(), compressed_.size(), 0};
    left = ZSTD_compressStream2(compressor_.get(), &output, &input, is_last ? ZSTD_e_end : ZSTD_e_flush);
    if (ZSTD_isError(left) != 0) throw Error(std::string("cannot compress the trace: ") + ZSTD_getErrorName(left));
    file_.write({compressed_.data(), output.pos});
  }
  content_bytes_ += pending_.size();
  pending_.clear();
}

}  // namespace graphlint::trace
