// Text that is built without allocating, as is needed after vfork and in signal handlers. What does not fit is cut.
#pragma once

#include <array>
#include <charconv>
#include <climits>
#include <cstddef>
#include <string_view>

namespace graphlint::recorder {

template <std::size_t kCapacity>
class FixedText {
 public:
  FixedText() { text_[0] = '\0'; }

  FixedText& operator<<(std::string_view part) {
    size_ += part.copy(text_.data() + size_, kCapacity - 1 - size_);
    text_[size_] = '\0';
    return *this;
  }
  FixedText& operator<<(char letter) { return *this << std::string_view(&letter, 1); }
  FixedText& operator<<(int number) {
    std::array<char, 16> digits{};
    return *this << std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

  [[nodiscard]] const char* c_str() const { return text_.data(); }
  [[nodiscard]] std::string_view view() const { return {text_.data(), size_}; }

 private:
  std::array<char, kCapacity> text_;
  std::size_t size_ = 0;
};

using PathText = FixedText<PATH_MAX>;

inline std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace graphlint::recorder
