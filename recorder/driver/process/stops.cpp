#include "recorder/driver/process/stops.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>

#include "recorder/core/raw_folder.h"
#include "recorder/core/session.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

bool asks_to_stop(int signal) { return signal == SIGTERM || signal == SIGINT || signal == SIGHUP; }

void mark_newest_log(pid_t process, void (*mark)(const char* path)) {
  int count = 0;
  while (access(log_path(process, count).c_str(), F_OK) == 0) ++count;
  if (count != 0) mark(log_path(process, count - 1).c_str());
}

void mark_asked(pid_t process) {
  if (process != getpid() && syscall(SYS_kill, process, 0) == 0)
    mark_newest_log(process, events::mark_raw_log_asked_to_stop);
}

// opendir would allocate.
template <class Visit>
void for_each_recorded_process(Visit visit) {
  const int folder = open(raw_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 1024> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (const char* entry = entries.data(); entry < entries.data() + size;
         entry += reinterpret_cast<const dirent64*>(entry)->d_reclen) {
      if (const std::optional<pid_t> process = writer_of(entry + offsetof(dirent64, d_name))) visit(*process);
    }
  }
  close(folder);
}

pid_t process_of(int descriptor) {
  constexpr std::string_view kField = "\nPid:\t";
  const int file = open((FixedText<64>() << "/proc/self/fdinfo/" << descriptor).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::array<char, 256> text{};
  std::ignore = read(file, text.data(), text.size() - 1);
  close(file);
  pid_t process = 0;
  if (const std::size_t at = std::string_view(text.data()).find(kField); at != std::string_view::npos)
    std::from_chars(text.data() + at + kField.size(), text.data() + text.size(), process);
  return process;
}

}  // namespace

void note_signal(pid_t target, int signal) {
  if (!asks_to_stop(signal) || raw_folder() == nullptr) return;
  const KeptErrno kept;
  if (target > 0) return mark_asked(target);
  for_each_recorded_process([target](pid_t process) {
    const pid_t group = getpgid(process);
    if (target == -1 || (target == 0 ? group == getpgrp() : -group == target)) mark_asked(process);
  });
}

void note_signal_through(int process_descriptor, int signal) {
  if (!asks_to_stop(signal)) return;
  const KeptErrno kept;
  if (const pid_t process = process_of(process_descriptor); process > 0) note_signal(process, signal);
}

void note_death(pid_t child, int signal) {
  if (asks_to_stop(signal) || raw_folder() == nullptr) return;
  const KeptErrno kept;
  mark_newest_log(child, events::mark_raw_log_died_otherwise);
}

}  // namespace graphlint::recorder
