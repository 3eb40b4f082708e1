// Marks a program that is about to start and cannot be recorded, unless it could hardly use CUDA. Safe after vfork.
#pragma once

#include <optional>
#include <string_view>

#include "trace/events/lost_marks.h"

namespace graphlint::recorder {

// `known_reason` is one that does not lie in the file.
void mark_if_lost(const char* path, std::string_view name, std::optional<events::LossReason> known_reason);

}  // namespace graphlint::recorder
