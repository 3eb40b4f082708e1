// Interposes every way to start a program, since glibc's forms do not call each other through their exports.
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "recorder/core/raw_folder.h"
#include "recorder/core/session.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/process/child_environment.h"
#include "recorder/driver/process/lost_programs.h"
#include "recorder/driver/process/next.h"

namespace graphlint::recorder {
namespace {

using Strings = char* const*;
using Execute = int(const char*, Strings, Strings);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, Strings, Strings);

constexpr const char* kShell = "/bin/sh";

// Before glibc 2.36, RTLD_NEXT finds the oldest version of a function.
void* next_spawn(const char* name) {
  void* found = next_symbol(name);
  return found == dlvsym(RTLD_NEXT, name, kFirstGlibcVersion) ? dlvsym(RTLD_NEXT, name, kSpawnVersion) : found;
}

constinit Next<Execute> next_execve("execve"), next_execvpe("execvpe");
constinit Next<int(int, Strings, Strings)> next_fexecve("fexecve");
constinit Next<Spawn> next_posix_spawn("posix_spawn", next_spawn), next_posix_spawnp("posix_spawnp", next_spawn);
constinit Next<int(const char*)> next_system("system");
constinit Next<FILE*(const char*, const char*)> next_popen("popen");

__attribute__((constructor)) void prepare() {
  const KeptErrno kept;
  next_execve.get(), next_execvpe.get(), next_fexecve.get();
  next_posix_spawn.get(), next_posix_spawnp.get();
  if (recording_is_wanted()) remember_job_environment();
}

// The file that a call is about to run, only so that it can be looked at.
struct Program {
  enum class Search : bool { kNone, kPath };

  const char* file;
  Search search = Search::kNone;
  int folder = AT_FDCWD;  // or, with an empty file, the program itself
  Strings arguments = nullptr;

  [[nodiscard]] PathText path() const {
    const std::string_view name = file != nullptr ? file : "";
    if (folder != AT_FDCWD && !name.starts_with('/'))
      return PathText() << "/proc/self/fd/" << folder << (name.empty() ? "" : "/") << name;
    if (search == Search::kNone || name.find('/') != std::string_view::npos) return PathText() << name;
    const char* variable = getenv("PATH");
    for (std::string_view rest = variable != nullptr ? variable : "/bin:/usr/bin"; !rest.empty();) {
      const std::string_view place = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(rest.size(), place.size() + 1));
      PathText candidate;
      candidate << (place.empty() ? "." : place) << '/' << name;
      if (access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    return {};
  }

  [[nodiscard]] const char* name() const {
    if (file != nullptr && *file != '\0') return file;
    return arguments != nullptr && *arguments != nullptr ? *arguments : "";
  }
};

// True if the recorder can follow it there, which it may be able to do for its children alone.
[[gnu::noinline]] bool look_at(const Program& program) {
  if (raw_folder() == nullptr) return false;
  const KeptErrno kept;
  std::optional<events::LossReason> reason = why_raw_folder_is_closed();
  if (!reason && !is_recorder_in_reach()) reason = events::LossReason::kOutOfReach;
  mark_if_lost(program.path().c_str(), program.name(), reason);
  return !reason;
}

template <class Start>
int start(const Program& program, Strings environment, Start call) {
  const ChildEnvironment child(environment);
  if (!look_at(program) || child.bytes_needed() == 0) return call(environment);
  void* room = alloca(child.bytes_needed());
  return call(child.complete(room).all);
}

// For the calls whose arguments are a list that ends in a null pointer. An environment may follow that.
template <class Start>
int start_with_list(const char* first, va_list rest, Start call) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* next = first; next != nullptr; next = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char*);
  return call(arguments, rest);
}

int execute(const char* file, Program::Search search, Strings arguments, Strings environment) {
  Execute* real = (search == Program::Search::kPath ? next_execvpe : next_execve).get();
  return start({file, search}, environment, [=](Strings whole) { return real(file, arguments, whole); });
}

std::string quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return word + "'";
}

// system and popen pass on the process's own environment, which other threads may be reading. So the shell is told
// to complete it, and to start again. Empty if there is no need.
std::string recorded_form_of(const char* command) {
  const ChildEnvironment child(environ);
  if (command == nullptr || !look_at({kShell}) || child.bytes_needed() == 0) return "";
  void* room = alloca(child.bytes_needed());
  std::string script = "export";
  for (const char* entry : child.complete(room).changes) script += " " + quoted(entry);
  return script + "; exec " + kShell + " -c " + quoted(command) + " sh";
}

}  // namespace

using enum Program::Search;

GRAPHLINT_EXPORT int execve(const char* file, Strings arguments, Strings environment) noexcept {
  return execute(file, kNone, arguments, environment);
}

GRAPHLINT_EXPORT int execvpe(const char* file, Strings arguments, Strings environment) noexcept {
  return execute(file, kPath, arguments, environment);
}

GRAPHLINT_EXPORT int execv(const char* file, Strings arguments) noexcept {
  return execute(file, kNone, arguments, environ);
}

GRAPHLINT_EXPORT int execvp(const char* file, Strings arguments) noexcept {
  return execute(file, kPath, arguments, environ);
}

GRAPHLINT_EXPORT int execl(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = start_with_list(
      first, rest, [file](Strings arguments, va_list /*after*/) { return execute(file, kNone, arguments, environ); });
  va_end(rest);
  return result;
}

GRAPHLINT_EXPORT int execlp(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = start_with_list(
      first, rest, [file](Strings arguments, va_list /*after*/) { return execute(file, kPath, arguments, environ); });
  va_end(rest);
  return result;
}

GRAPHLINT_EXPORT int execle(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = start_with_list(first, rest, [file](Strings arguments, va_list after) {
    return execute(file, kNone, arguments, va_arg(after, Strings));
  });
  va_end(rest);
  return result;
}

GRAPHLINT_EXPORT int fexecve(int file, Strings arguments, Strings environment) noexcept {
  return start({"", kNone, file, arguments}, environment,
               [=](Strings whole) { return next_fexecve.get()(file, arguments, whole); });
}

// Only glibc 2.34 and newer have a function for this.
GRAPHLINT_EXPORT int execveat(int folder, const char* file, Strings arguments, Strings environment,
                              int flags) noexcept {
  return start({file, kNone, folder, arguments}, environment, [=](Strings whole) {
    return static_cast<int>(syscall(SYS_execveat, folder, file, arguments, whole, flags));
  });
}

GRAPHLINT_EXPORT int posix_spawn(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, Strings arguments, Strings environment) {
  return start({file, kNone}, environment, [=](Strings whole) {
    return next_posix_spawn.get()(child, file, actions, attributes, arguments, whole);
  });
}

GRAPHLINT_EXPORT int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                                  const posix_spawnattr_t* attributes, Strings arguments, Strings environment) {
  return start({file, kPath}, environment, [=](Strings whole) {
    return next_posix_spawnp.get()(child, file, actions, attributes, arguments, whole);
  });
}

GRAPHLINT_EXPORT int system(const char* command) {
  const std::string recorded = recorded_form_of(command);
  return next_system.get()(recorded.empty() ? command : recorded.c_str());
}

GRAPHLINT_EXPORT FILE* popen(const char* command, const char* mode) {
  const std::string recorded = recorded_form_of(command);
  return next_popen.get()(recorded.empty() ? command : recorded.c_str(), mode);
}

}  // namespace graphlint::recorder
