// The folder that the job's logs and marks go into. Once it is adopted, all of this is safe after vfork.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "recorder/core/fixed_text.h"
#include "trace/events/lost_marks.h"

namespace graphlint::recorder {

// False, with errno set, if it cannot be found or made.
bool adopt_raw_folder(const char* path);

// Null in a process that is not part of a recorded job.
const char* raw_folder();

// The number tells apart the images that one process runs through exec.
PathText log_path(pid_t process, int number);

// The process on this host that wrote the log of this name.
std::optional<pid_t> writer_of(std::string_view log_name);

// Why a program that this process starts now could not write there, if it could not.
std::optional<events::LossReason> why_raw_folder_is_closed();

enum class CudaUse : char { kPossible = events::kMayHaveUsedCuda, kCertain = events::kUsedCuda };
void mark_lost(std::string_view program, events::LossReason reason, CudaUse use);

// Before a call that may close the folder to this process, such as setuid, so that mark_lost still works.
void keep_spare_marks();

}  // namespace graphlint::recorder
