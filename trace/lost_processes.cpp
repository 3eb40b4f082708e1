#include "trace/lost_processes.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <string_view>

#include "trace/events/lost_marks.h"

namespace graphlint::trace {
namespace {

using events::LossReason;
using UsedCuda = std::map<std::pair<std::string, std::string>, bool>;  // by program and reason

const char* wording_of(LossReason reason) {
  switch (reason) {
    case LossReason::kStatic:
      return "it is statically linked";
    case LossReason::kOtherProcessor:
      return "it is built for 32 bits or another processor";
    case LossReason::kPrivileged:
      return "it is setuid, setgid or has capabilities";
    case LossReason::kOtherUser:
      return "it ran as another user";
    case LossReason::kOutOfReach:
      return "it could not reach the recorder or its folder";
    case LossReason::kCannotLog:
      return "it could not create its log";
  }
  return "it could not be recorded";
}

void add_mark(std::string_view name, UsedCuda& lost) {
  constexpr std::size_t kReason = events::kLostMarkPrefix.size(), kUsed = kReason + 2, kProgram = kUsed + 2;
  if (!name.starts_with(events::kLostMarkPrefix) || !name.ends_with(events::kLostMarkSuffix)) return;
  name.remove_suffix(events::kLostMarkSuffix.size());
  if (name.size() < kProgram) return;
  lost[{std::string(name.substr(kProgram)), wording_of(LossReason{name[kReason]})}] |= name[kUsed] == events::kUsedCuda;
}

void add_spare_marks(const Path& file, UsedCuda& lost) {
  events::SpareMarks marks{};
  const std::string bytes = read_file(file, sizeof marks);
  std::memcpy(&marks, bytes.data(), std::min(bytes.size(), sizeof marks));
  for (const events::SpareMarks::Name& name : marks.names)
    add_mark({name.data(), strnlen(name.data(), name.size())}, lost);
}

}  // namespace

std::vector<events::LostProcess> lost_processes_in(const Path& directory) {
  UsedCuda lost;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    add_mark(name, lost);
    if (name.starts_with(events::kSpareMarksPrefix) && entry.is_regular_file()) add_spare_marks(entry.path(), lost);
  }
  std::vector<events::LostProcess> processes;
  for (const auto& [key, used_cuda] : lost) processes.push_back({key.first, key.second, used_cuda});
  return processes;
}

}  // namespace graphlint::trace
