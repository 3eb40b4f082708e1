#include "model/allocation.h"

#include "model/executable.h"
#include "model/hazards.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {

void Resource::add_user(Executable* user) {
  if (!users_) users_ = std::make_unique<std::unordered_set<Executable*>>();
  users_->insert(user);
}

void Resource::remove_user(Executable* user) {
  if (users_) users_->erase(user);
}

void Resource::notify_users() const {
  if (!users_) return;
  for (Executable* user : *users_) user->note_resource_changed(*this);
}

Allocation::Allocation() = default;
Allocation::~Allocation() = default;

void Allocation::enter_pool() const {
  if (pool) (kind == MemoryKind::kBlock ? pool->live_bytes : pool->reserved_bytes) += backed_bytes();
}

void Allocation::leave_pool() const {
  if (pool) (kind == MemoryKind::kBlock ? pool->live_bytes : pool->reserved_bytes) -= backed_bytes();
}

bool Allocation::is_host() const {
  return parent ? parent->is_host() : is_pageable() || kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered;
}

}  // namespace graphlint::model
