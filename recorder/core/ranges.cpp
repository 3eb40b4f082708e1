#include "recorder/core/ranges.h"

#include <cstddef>
#include <string>
#include <vector>

#include "recorder/core/session.h"
#include "recorder/core/threads.h"

namespace graphlint::recorder {
namespace {

constexpr std::size_t kLongestName = 80, kDeepest = 64;

struct Ranges {
  std::vector<std::string> names;
  std::size_t depth = 0;
};

}  // namespace

void push_range(std::string_view name) {
  Ranges& ranges = thread_state<Ranges>();
  if (ranges.depth++ < kDeepest) ranges.names.emplace_back(name.substr(0, kLongestName));
}

void pop_range() {
  Ranges& ranges = thread_state<Ranges>();
  if (ranges.depth > 0 && --ranges.depth < kDeepest) ranges.names.pop_back();
}

std::size_t range_depth() { return thread_state<Ranges>().depth; }

events::NameId open_ranges() {
  std::string path;
  for (const std::string& range : thread_state<Ranges>().names) {
    if (!range.empty()) path += (path.empty() ? "" : "/") + range;
  }
  return path.empty() ? events::NameId::kNone : intern(path);
}

}  // namespace graphlint::recorder
