// What reports call a process.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace graphlint::model {

struct ProcessName {
  enum class Kind : std::uint8_t { kProcess, kRank, kDump };

  Kind kind = Kind::kProcess;
  std::optional<std::uint32_t> number{};
  std::string rank{};  // in place of a number, if the launcher gave something else

  // By its rank if it has one, and otherwise by its position in the trace.
  static ProcessName of(const std::string& rank, std::uint32_t position);

  [[nodiscard]] std::string text() const;  // "rank 1", "process 2"
  auto operator<=>(const ProcessName&) const = default;
};

}  // namespace graphlint::model
