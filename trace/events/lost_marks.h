// How a raw folder says that a process could not be recorded: by the name of an empty file,
// "lost-REASON-USED-PROGRAM.mark".
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace graphlint::events {

constexpr std::string_view kLostMarkPrefix = "lost-", kLostMarkSuffix = ".mark";
constexpr char kUsedCuda = '1', kMayHaveUsedCuda = '0';

enum class LossReason : char {
  kStatic = 's',
  kOtherProcessor = 'p',
  kPrivileged = 'r',
  kOtherUser = 'u',
  kOutOfReach = 'o',
  kCannotLog = 'l',
};

// A process that is about to lose its access to the folder maps one of these first. It and its forks write the names
// of their marks there instead.
constexpr std::string_view kSpareMarksPrefix = "spare-marks-";
struct SpareMarks {
  using Name = std::array<char, 64>;
  std::uint32_t used;
  std::array<Name, 63> names;
};

}  // namespace graphlint::events
