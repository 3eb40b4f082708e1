#include "recorder/driver/layouts.h"

#include <deque>
#include <string>
#include <unordered_map>

#include "recorder/core/session.h"

namespace graphlint::recorder {
namespace {

struct Layouts {
  std::unordered_map<std::string, events::LayoutId> by_record;
  std::deque<events::LayoutDefined> by_id;
};

}  // namespace

events::LayoutId layout_id(const events::LayoutDefined& layout) {
  const std::lock_guard lock(recorder_mutex());
  Layouts& layouts = process_state<Layouts>();
  const events::Bytes record = locked::encoder().encode(layout);
  const auto next = static_cast<events::LayoutId>(layouts.by_id.size() + 1);
  const auto [entry, is_new] = layouts.by_record.try_emplace({record.begin(), record.end()}, next);
  if (is_new) {
    locked::append(record);
    layouts.by_id.push_back(layout);
  }
  return entry->second;
}

const events::LayoutDefined& locked::layout_of(events::LayoutId id) {
  return process_state<Layouts>().by_id[static_cast<std::size_t>(id) - 1];
}

}  // namespace graphlint::recorder
