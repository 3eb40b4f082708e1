#include "recorder/core/raw_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

std::array<char, PATH_MAX> folder{};
uid_t first_user = 0;
constinit std::atomic<bool> is_adopted = false;
constinit std::atomic<events::SpareMarks*> spare_marks = nullptr;

FixedText<HOST_NAME_MAX + 2> host_prefix() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return FixedText<HOST_NAME_MAX + 2>() << host.data() << '-';
}

PathText path_of(std::string_view name) { return PathText() << folder.data() << '/' << name; }

bool make_empty_file(const PathText& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (file >= 0) close(file);
  return file >= 0 || mknod(path.c_str(), S_IFREG | 0600, 0) == 0;  // which needs no descriptor
}

// When they run out, the last one is used again, and a certain loss is not overwritten by a possible one.
void write_spare_mark(events::SpareMarks& marks, std::string_view name, CudaUse use) {
  if (std::ranges::any_of(marks.names, [name](const auto& known) {
        return name == std::string_view(known.data(), std::min(name.size(), known.size()));
      }))
    return;
  const std::size_t index = std::atomic_ref(marks.used)++;
  if (index >= marks.names.size() && use != CudaUse::kCertain) return;
  events::SpareMarks::Name& slot = marks.names[std::min(index, marks.names.size() - 1)];
  slot = {};
  name.copy(slot.data(), slot.size() - 1);
}

}  // namespace

bool adopt_raw_folder(const char* path) {
  mkdir(path, 0700);
  if (realpath(path, folder.data()) == nullptr) return false;
  first_user = geteuid();
  make_empty_file(path_of(events::kLoadedMark));
  return is_adopted = true;
}

const char* raw_folder() { return is_adopted ? folder.data() : nullptr; }

PathText log_path(pid_t process, int number) {
  return path_of(host_prefix().view()) << process << '-' << number << events::kRawLogExtension;
}

std::optional<pid_t> writer_of(std::string_view log_name) {
  const auto host = host_prefix();
  pid_t process = 0;
  if (!log_name.starts_with(host.view()) || !log_name.ends_with(events::kRawLogExtension)) return std::nullopt;
  std::from_chars(log_name.data() + host.view().size(), log_name.data() + log_name.size(), process);
  return process > 0 ? std::optional(process) : std::nullopt;
}

// By the folder's mode, since access() counts capabilities that an exec would drop.
std::optional<events::LossReason> why_raw_folder_is_closed() {
  const uid_t user = geteuid();
  struct stat status {};
  const bool is_found = stat(folder.data(), &status) == 0;
  const bool is_shared = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  if (is_found && (user == 0 || user == status.st_uid || is_shared) &&
      faccessat(AT_FDCWD, folder.data(), W_OK, AT_EACCESS) == 0)
    return std::nullopt;
  return user != first_user ? events::LossReason::kOtherUser : events::LossReason::kOutOfReach;
}

void mark_lost(std::string_view program, events::LossReason reason, CudaUse use) {
  constexpr std::size_t kLongestProgram = 48;
  FixedText<sizeof(events::SpareMarks::Name)> name;
  name << events::kLostMarkPrefix << static_cast<char>(reason) << '-' << static_cast<char>(use) << '-'
       << file_name_of(program).substr(0, kLongestProgram) << events::kLostMarkSuffix;
  if (make_empty_file(path_of(name.view()))) return;
  if (events::SpareMarks* marks = spare_marks) write_spare_mark(*marks, name.view(), use);
}

void keep_spare_marks() {
  if (!is_adopted || spare_marks != nullptr) return;
  const PathText path = path_of(events::kSpareMarksPrefix) << host_prefix().view() << getpid();
  if (make_empty_file(path))
    spare_marks = static_cast<events::SpareMarks*>(events::map_reserved(path.c_str(), 0, sizeof(events::SpareMarks)));
}

}  // namespace graphlint::recorder
