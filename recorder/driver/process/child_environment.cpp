#include "recorder/driver/process/child_environment.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "recorder/core/raw_folder.h"
#include "recorder/core/symbols.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

struct Variable {
  std::string prefix;  // its name and '='
  std::string value;
  std::string sign{};  // for a list: what shows that our item is in it. The item goes first.

  [[nodiscard]] bool is_met_by(std::string_view given) const {
    return sign.empty() ? !given.empty() : given.find(sign) != std::string_view::npos;
  }
};

struct Job {
  std::string recorder, folder_as_given;
  std::vector<Variable> variables;  // the folder first
};

constinit std::atomic<const Job*> job = nullptr;

// The loader goes by the last entry of a name.
std::string_view value_in(std::span<char* const> entries, std::string_view prefix) {
  std::string_view value;
  for (const std::string_view entry : entries) {
    if (entry.starts_with(prefix)) value = entry.substr(prefix.size());
  }
  return value;
}

}  // namespace

void remember_job_environment() {
  const char* folder = getenv(events::kRawDirectoryVariable);
  if (raw_folder() == nullptr || folder == nullptr) return;
  auto* found = new Job{recorder_path(), folder, {}};
  const std::string as_given = found->recorder;
  if (std::array<char, PATH_MAX> path{};
      !as_given.starts_with('/') && realpath(as_given.c_str(), path.data()) != nullptr)
    found->recorder = path.data();
  found->variables = {{events::kRawDirectoryVariable + std::string("="), raw_folder()},
                      {"LD_PRELOAD=", found->recorder, std::string(file_name_of(as_given))},
                      // Or a sanitized program refuses to start behind any preloaded library.
                      {"ASAN_OPTIONS=", "verify_asan_link_order=0", "verify_asan_link_order"}};
  // Libraries that load a tool by themselves are told its path in variables of their own.
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view entry = *next, name = entry.substr(0, entry.find('='));
    const std::string_view value = entry.substr(std::min(entry.size(), name.size() + 1));
    constexpr std::array kSettings{events::kSizeCapVariable,       events::kOperatorsVariable,
                                   events::kStepVariable,          events::kProbesVariable,
                                   events::kProbeLaunchesVariable, events::kValuesBudgetVariable,
                                   events::kSanitizerVariable};
    const bool is_setting = std::ranges::find(kSettings, name) != kSettings.end();
    if (!value.empty() && (is_setting || (value == as_given && name != "LD_PRELOAD")))
      found->variables.push_back({std::string(name) + "=", std::string(value)});
  }
  job = found;
}

bool is_recorder_in_reach() {
  const Job* known = job;
  return known == nullptr || faccessat(AT_FDCWD, known->recorder.c_str(), R_OK, AT_EACCESS) == 0;
}

ChildEnvironment::ChildEnvironment(char* const* given) : given_(given) {
  const Job* known = job;
  if (known == nullptr) return;
  while (given != nullptr && given[count_] != nullptr) ++count_;
  // Another folder belongs to another recording, such as that of a graphlint inside the job.
  const std::string_view folder = value_in({given_, count_}, known->variables.front().prefix);
  if (!folder.empty() && folder != known->folder_as_given && folder != raw_folder()) return;
  for (const Variable& variable : known->variables) {
    const std::string_view value = value_in({given_, count_}, variable.prefix);
    if (variable.is_met_by(value)) continue;
    ++missing_;
    text_bytes_ += variable.prefix.size() + variable.value.size() + value.size() + sizeof(":");
  }
}

std::size_t ChildEnvironment::bytes_needed() const {
  return missing_ != 0 ? (missing_ + count_ + 1) * sizeof(char*) + text_bytes_ : 0;
}

ChildEnvironment::Completed ChildEnvironment::complete(void* room) const {
  const std::span<char* const> given(given_, count_);
  auto** const first = static_cast<char**>(room);
  char** next = first;
  auto* text = reinterpret_cast<char*>(first + missing_ + count_ + 1);
  for (const Variable& variable : job.load()->variables) {
    const std::string_view value = value_in(given, variable.prefix);
    if (variable.is_met_by(value)) continue;
    *next++ = text;
    for (const std::string_view part : {std::string_view(variable.prefix), std::string_view(variable.value),
                                        std::string_view(value.empty() ? "" : ":"), value})
      text = std::ranges::copy(part, text).out;
    *text++ = '\0';
  }
  const std::span<char* const> changes(first, next);
  for (char* entry : given) {
    const auto replaces = [entry](std::string_view change) {
      return std::string_view(entry).starts_with(change.substr(0, change.find('=') + 1));
    };
    if (std::ranges::none_of(changes, replaces)) *next++ = entry;
  }
  *next = nullptr;
  return {first, changes};
}

}  // namespace graphlint::recorder
