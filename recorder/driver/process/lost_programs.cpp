#include "recorder/driver/process/lost_programs.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "recorder/core/raw_folder.h"
#include "recorder/cpu/processor.h"

namespace graphlint::recorder {
namespace {

using events::LossReason;
using Words = std::initializer_list<std::string_view>;

class ProgramFile {
 public:
  explicit ProgramFile(const char* path) : file_(open(path, O_RDONLY | O_CLOEXEC)) {
    if (!read(header_, 0)) header_ = {};
  }
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;
  ~ProgramFile() {
    if (file_ >= 0) close(file_);
  }

  [[nodiscard]] bool is_elf() const { return std::equal(header_.e_ident, header_.e_ident + SELFMAG, ELFMAG); }
  [[nodiscard]] bool is_native() const {
    return header_.e_ident[EI_CLASS] == ELFCLASS64 && header_.e_machine == kElfMachine;
  }

  [[nodiscard]] bool is_static() const {
    Elf64_Phdr segment{};
    for (std::size_t index = 0; index < header_.e_phnum; ++index) {
      if (!read(segment, header_.e_phoff + index * sizeof segment) || segment.p_type == PT_INTERP) return false;
    }
    return true;
  }

  [[nodiscard]] bool mentions(Words words) const {
    constexpr off_t kOverlap = 32;  // longer than any word
    std::array<char, 8192> chunk{};
    for (off_t offset = 0;;) {
      const ssize_t size = pread(file_, chunk.data(), chunk.size(), offset);
      if (size <= kOverlap) return false;
      const std::string_view text(chunk.data(), static_cast<std::size_t>(size));
      if (std::ranges::any_of(words,
                              [text](std::string_view word) { return text.find(word) != std::string_view::npos; }))
        return true;
      offset += size - kOverlap;
    }
  }

 private:
  template <class T>
  bool read(T& value, std::size_t offset) const {
    return pread(file_, &value, sizeof value, static_cast<off_t>(offset)) == sizeof value;
  }

  int file_;
  Elf64_Ehdr header_{};
};

// The loader ignores LD_PRELOAD in a program that starts with other rights than its user's.
bool starts_privileged(const char* path, const struct stat& status) {
  if (geteuid() != getuid() || getegid() != getgid()) return true;
  const bool gains_rights = ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
                            ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
                            (getuid() != 0 && getxattr(path, "security.capability", nullptr, 0) > 0);
  struct statvfs mount {};
  return gains_rights && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
         (statvfs(path, &mount) != 0 || (mount.f_flag & ST_NOSUID) == 0);
}

bool is_system_program(std::string_view path) {
  return std::ranges::any_of(Words{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/libexec/"},
                             [path](std::string_view folder) { return path.starts_with(folder); });
}

bool starts_others_as_another_user(std::string_view name) {
  const Words known{"su", "sudo", "doas", "pkexec", "runuser", "sg", "newgrp", "gosu", "ksu"};
  return std::ranges::find(known, name) != known.end();
}

// Any library of a program could lead to the driver, so only the system's own tools are given the benefit of the doubt.
bool may_lead_to_cuda(const ProgramFile& file, std::string_view path, LossReason reason) {
  if (starts_others_as_another_user(file_name_of(path))) return true;
  if (file.is_elf() && (!file.is_native() || file.is_static())) return file.mentions({"libcuda.so", "libcudart.so"});
  if (!is_system_program(path)) return true;
  // mount and nvidia-modprobe are setuid, and start only helpers of their own.
  if (reason == LossReason::kPrivileged) return file.mentions({"libcuda", "dlopen"});
  return !file.is_elf() || file.mentions({"libcuda", "libpython", "dlopen", "execv", "execl", "posix_spawn", "popen"});
}

}  // namespace

void mark_if_lost(const char* path, std::string_view name, std::optional<LossReason> known_reason) {
  struct stat status {};
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) != 0) return;
  const ProgramFile file(path);
  std::optional<LossReason> reason = known_reason;
  if (!reason && starts_privileged(path, status)) reason = LossReason::kPrivileged;
  if (!reason && file.is_elf() && !file.is_native()) reason = LossReason::kOtherProcessor;
  if (!reason && file.is_elf() && file.is_static()) reason = LossReason::kStatic;
  if (reason && may_lead_to_cuda(file, path, *reason)) mark_lost(name, *reason, CudaUse::kPossible);
}

}  // namespace graphlint::recorder
