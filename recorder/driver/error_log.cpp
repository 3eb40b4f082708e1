#include "recorder/driver/error_log.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

constexpr std::size_t kLogBytes = 25600, kLongestReason = 400;
constexpr std::string_view kReturning = "Returning ";

// Lines look like "[12:46:23.854][THREAD][CUDA][E] text". Drivers differ in how they number threads.
std::vector<std::string_view> this_threads_errors(std::string_view log) {
  const std::string by_handle = "][" + std::to_string(pthread_self()) + "][",
                    by_id = "][" + std::to_string(syscall(SYS_gettid)) + "][";
  constexpr std::string_view kError = "][E]";
  std::vector<std::string_view> errors;
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), line.size() + 1));
    const std::size_t level = line.find(kError);
    if (level == std::string_view::npos || std::min(line.find(by_handle), line.find(by_id)) > level) continue;
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ', level + kError.size())));
    errors.push_back(line);
  }
  return errors;
}

// Handles and paths differ from run to run, and a trace should not hold the latter.
void append_without_specifics(std::string& reason, std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const bool begins_word = at == 0 || std::string_view(" ([='\"").find(text[at - 1]) != std::string_view::npos;
    if (begins_word && text.substr(at).starts_with("0x")) {
      reason += "0x...";
      at = text.find_first_not_of("0123456789abcdefABCDEF", at + 2);
    } else if (begins_word && text[at] == '/' && !text.substr(at).starts_with("/ ")) {
      reason += "/...";
      at = text.find_first_of(" )],'\"", at);
    } else {
      reason += text[at++];
    }
  }
}

}  // namespace

// Dumping without an iterator consumes nothing, so the program still finds every message that it would have.
std::string reason_for_failure(std::string_view entry_point, CUresult result) {
  if (driver().dump_error_log.function == nullptr) return "";
  std::string log(kLogBytes, '\0');
  size_t size = log.size();
  if (driver().dump_error_log(nullptr, log.data(), &size, 0) != CUDA_SUCCESS) return "";
  const std::vector<std::string_view> errors = this_threads_errors(std::string_view(log).substr(0, size));

  // Each failure ends with "Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel".
  if (errors.empty() || !errors.back().starts_with(std::string(kReturning) + std::to_string(result) + " ") ||
      errors.back().find(entry_point) == std::string_view::npos)
    return "";
  std::size_t first = errors.size() - 1;
  while (first > 0 && !errors[first - 1].starts_with(kReturning)) --first;
  std::string reason;
  for (std::size_t index = first; index + 1 < errors.size(); ++index) {
    if (!reason.empty()) reason += "; ";
    append_without_specifics(reason, errors[index]);
  }
  return reason.substr(0, kLongestReason);
}

}  // namespace graphlint::recorder
