#include "model/process_name.h"

#include <charconv>

namespace graphlint::model {

ProcessName ProcessName::of(const std::string& rank, std::uint32_t position) {
  if (rank.empty()) return {Kind::kProcess, position};
  std::uint32_t number = 0;
  std::from_chars(rank.data(), rank.data() + rank.size(), number);
  return std::to_string(number) == rank ? ProcessName{Kind::kRank, number} : ProcessName{Kind::kRank, {}, rank};
}

std::string ProcessName::text() const {
  if (kind == Kind::kDump) return "dump";
  return (kind == Kind::kRank ? "rank " : "process ") + (number ? std::to_string(*number) : rank);
}

}  // namespace graphlint::model
