#include "model/allocation.h"

#include <algorithm>

#include "model/access_history.h"
#include "model/executable.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {

void Resource::add_user(Executable* user) {
  if (!users_) users_ = std::make_unique<std::unordered_set<Executable*>>();
  users_->insert(user);
}

void Resource::remove_user(Executable* user) {
  if (users_) users_->erase(user);
}

std::vector<const Executable*> Resource::users() const {
  if (!users_) return {};
  std::vector<const Executable*> sorted(users_->begin(), users_->end());
  std::ranges::sort(sorted, {}, [](const Executable* user) { return user->instantiated.serial; });
  return sorted;
}

void Resource::notify_users() {
  if (!users_) return;
  for (Executable* user : *users_) user->note_resource_changed(*this);
}

bool Pool::has_eager_block_in(Address begin, Address end) const {
  const auto after = eager_blocks.lower_bound(end);
  return after != eager_blocks.begin() && std::prev(after)->second > begin;
}

Allocation::Allocation() = default;
Allocation::~Allocation() = default;

bool Allocation::is_host() const {
  return parent ? parent->is_host() : is_pageable() || kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered;
}

std::string given_name(const events::Named& named) {
  constexpr std::size_t kLongest = 256;
  return named.name.substr(0, kLongest);
}

}  // namespace graphlint::model
