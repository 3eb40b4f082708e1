// Turns events into records and back. A record is its length, its kind and its fields; numbers are LEB128.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace graphlint::events {

using Bytes = std::span<const std::uint8_t>;

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kMaxRecordBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxVarintBytes = 10;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

template <class T>
concept Composite = requires(T value) {
  value.fields();
};

inline std::uint8_t* put_varint(std::uint8_t* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<std::uint8_t>(value | 0x80);
  *out++ = static_cast<std::uint8_t>(value);
  return out;
}

// Advances `next` past the number; false if it does not end before `end`.
[[gnu::always_inline]] inline bool get_varint(const std::uint8_t*& next, const std::uint8_t* end,
                                              std::uint64_t& value) {
  // In locals, since a store through a byte pointer could change anything.
  const std::uint8_t* at = next;
  std::uint64_t number = 0;
  for (unsigned shift = 0; at != end && shift < 64; shift += 7) {
    const std::uint8_t byte = *at++;
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte >= 0x80) continue;
    next = at;
    value = number;
    return true;
  }
  next = at;
  return false;
}

class Encoder {
 public:
  // The whole record, valid until the next call.
  template <class Event>
  Bytes encode(const Event& event) {
    used_ = kMaxVarintBytes;
    std::uint8_t* next = room(1 + bound(event));
    *next++ = Event::kKind;
    used_ = static_cast<std::size_t>(put(next, event) - buffer_.data());
    return with_length();
  }

 private:
  std::uint8_t* room(std::size_t bytes) {
    if (buffer_.size() < used_ + bytes) buffer_.resize(std::max<std::size_t>(256, 2 * (used_ + bytes)));
    return buffer_.data() + used_;
  }

  // Room is made once for each record, so that writing its fields needs no checks.
  template <Scalar T>
  static std::size_t bound(T /*value*/) {
    return kMaxVarintBytes;
  }
  static std::size_t bound(const std::string& text) { return kMaxVarintBytes + text.size(); }
  template <class T>
  static std::size_t bound(const std::vector<T>& items) {
    std::size_t bytes = kMaxVarintBytes;
    for (const T& item : items) bytes += bound(item);
    return bytes;
  }
  template <Composite T>
  static std::size_t bound(const T& value) {
    return std::apply([](const auto&... field) { return (Encoder::bound(field) + ...); }, value.fields());
  }

  template <Scalar T>
  static std::uint8_t* put(std::uint8_t* out, T value) {
    return put_varint(out, static_cast<std::uint64_t>(value));
  }
  static std::uint8_t* put(std::uint8_t* out, const std::string& text) {
    return std::copy(text.begin(), text.end(), put(out, text.size()));
  }
  template <class T>
  static std::uint8_t* put(std::uint8_t* out, const std::vector<T>& items) {
    out = put(out, items.size());
    for (const T& item : items) out = put(out, item);
    return out;
  }
  template <Composite T>
  static std::uint8_t* put(std::uint8_t* out, const T& value) {
    std::apply([&out](const auto&... field) { ((out = Encoder::put(out, field)), ...); }, value.fields());
    return out;
  }

  Bytes with_length() {
    const std::size_t length = used_ - kMaxVarintBytes;
    std::size_t prefix = 1;
    for (std::size_t rest = length >> 7; rest != 0; rest >>= 7) ++prefix;
    std::uint8_t* first = buffer_.data() + kMaxVarintBytes - prefix;
    put_varint(first, length);
    return {first, prefix + length};
  }

  std::vector<std::uint8_t> buffer_;
  std::size_t used_ = 0;
};

class Decoder {
 public:
  // Fields that an older writer did not have become zero or empty; fields that a newer one added are ignored.
  template <class Event>
  [[nodiscard, gnu::flatten]] static bool decode(Bytes payload, Event& event) {
    Decoder decoder(payload);
    return std::apply([&](auto&... field) { return (decoder.get_trailing(field) && ...); }, event.fields());
  }

 private:
  explicit Decoder(Bytes payload)
      : next_(payload.data()), end_(payload.data() + payload.size()), has_whole_word_(payload.size() >= 8) {}

  // Addresses and handles take seven bytes and fill most of a trace, so up to eight are decoded at once.
  [[gnu::always_inline]] bool get_number(std::uint64_t& value) {
    static_assert(std::endian::native == std::endian::little);
    if (next_ == end_) return false;
    if (*next_ < 0x80) return value = *next_++, true;
    if (!has_whole_word_) return get_varint(next_, end_, value);
    const std::uint8_t* from = std::min(next_, end_ - 8);
    const auto skipped = 8 * (next_ - from);
    std::uint64_t word = 0;
    std::memcpy(&word, from, sizeof word);
    const std::uint64_t last_bytes = (~word & 0x8080808080808080) >> skipped;
    if (last_bytes == 0) return get_varint(next_, end_, value);
    next_ += std::countr_zero(last_bytes) / 8 + 1;
    word = (word >> skipped) & (last_bytes ^ (last_bytes - 1));
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1U;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2U;
    value = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4U;
    return true;
  }

  template <class T>
  bool get_trailing(T& field) {
    if (next_ != end_) return get(field);
    field = T{};
    return true;
  }

  template <Scalar T>
  [[gnu::always_inline]] bool get(T& field) {
    std::uint64_t value = 0;
    if (!get_number(value)) return false;
    field = static_cast<T>(value);
    return static_cast<std::uint64_t>(field) == value;
  }
  bool get(std::string& text) {
    std::size_t size = 0;
    if (!get(size) || size > remaining()) return false;
    text.assign(reinterpret_cast<const char*>(next_), size);
    next_ += size;
    return true;
  }
  template <class T>
  bool get(std::vector<T>& items) {
    std::size_t count = 0;
    if (!get(count) || count > remaining()) return false;
    // Old items keep their own lists' room. Growing by one keeps a false count from reserving what the record cannot
    // fill.
    items.resize(std::min(count, items.size()));
    for (std::size_t index = 0; index < count; ++index) {
      if (!get(index < items.size() ? items[index] : items.emplace_back())) return false;
    }
    return true;
  }
  template <Composite T>
  bool get(T& value) {
    return std::apply([this](auto&... field) { return (this->get(field) && ...); }, value.fields());
  }

  [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - next_); }

  const std::uint8_t* next_;
  const std::uint8_t* end_;
  bool has_whole_word_;
};

}  // namespace graphlint::events
