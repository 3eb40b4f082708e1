// Interposes the calls that send signals and that reap children. The recorder installs no handler of its own.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "recorder/driver/bind.h"
#include "recorder/driver/process/next.h"
#include "recorder/driver/process/stops.h"

namespace graphlint::recorder {
namespace {

constinit Next<int(pid_t, int)> next_kill("kill"), next_killpg("killpg");
constinit Next<int(pid_t, int, sigval)> next_sigqueue("sigqueue");
constinit Next<pid_t(pid_t, int*, int)> next_waitpid("waitpid");
constinit Next<pid_t(pid_t, int*, int, rusage*)> next_wait4("wait4");
constinit Next<int(idtype_t, id_t, siginfo_t*, int)> next_waitid("waitid");

// Python and Rust send signals this way. Allocators call it while they start, so it must not look anything up.
void* on_system_call(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  const auto argument = [arguments](int index) { return static_cast<int>(arguments[index]); };
  if (argument(0) == SYS_kill) note_signal(argument(1), argument(2));
  if (argument(0) == SYS_pidfd_send_signal) note_signal_through(argument(1), argument(2));
  void* real = binding.real.load(std::memory_order_relaxed);
  return real != nullptr ? real : reinterpret_cast<void*>(graphlint_system_call);
}

template <class Wait>
pid_t reap(int* wanted_status, Wait wait) {
  int own_status = 0;
  int* status = wanted_status != nullptr ? wanted_status : &own_status;
  const pid_t child = wait(status);
  if (child > 0 && WIFSIGNALED(*status)) note_death(child, WTERMSIG(*status));
  return child;
}

pid_t reap_with_usage(pid_t which, int* status, int options, rusage* usage) {
  return reap(status, [=](int* result) { return next_wait4.get()(which, result, options, usage); });
}

}  // namespace

GRAPHLINT_OBSERVED_EXPORT(syscall, on_system_call);

GRAPHLINT_EXPORT int kill(pid_t target, int signal) noexcept {
  note_signal(target, signal);
  return next_kill.get()(target, signal);
}

GRAPHLINT_EXPORT int killpg(pid_t group, int signal) noexcept {
  if (group >= 0) note_signal(-group, signal);
  return next_killpg.get()(group, signal);
}

GRAPHLINT_EXPORT int sigqueue(pid_t target, int signal, sigval value) noexcept {
  if (target > 0) note_signal(target, signal);
  return next_sigqueue.get()(target, signal, value);
}

// Only glibc 2.36 and newer have a function for this.
GRAPHLINT_EXPORT int pidfd_send_signal(int target, int signal, siginfo_t* details, unsigned flags) noexcept {
  return static_cast<int>(syscall(SYS_pidfd_send_signal, target, signal, details, flags));
}

GRAPHLINT_EXPORT pid_t waitpid(pid_t which, int* status, int options) {
  return reap(status, [=](int* result) { return next_waitpid.get()(which, result, options); });
}

GRAPHLINT_EXPORT pid_t wait(int* status) { return reap_with_usage(-1, status, 0, nullptr); }

GRAPHLINT_EXPORT pid_t wait3(int* status, int options, rusage* usage) noexcept {
  return reap_with_usage(-1, status, options, usage);
}

GRAPHLINT_EXPORT pid_t wait4(pid_t which, int* status, int options, rusage* usage) noexcept {
  return reap_with_usage(which, status, options, usage);
}

GRAPHLINT_EXPORT int waitid(idtype_t type, id_t which, siginfo_t* details, int options) {
  const int result = next_waitid.get()(type, which, details, options);
  if (result == 0 && details != nullptr && details->si_pid > 0 &&
      (details->si_code == CLD_KILLED || details->si_code == CLD_DUMPED))
    note_death(details->si_pid, details->si_status);
  return result;
}

namespace {

__attribute__((constructor)) void find_next_functions() {
  next_function(graphlint_syscall_binding);
  next_kill.get(), next_killpg.get(), next_sigqueue.get();
  next_waitpid.get(), next_wait4.get(), next_waitid.get();
}

}  // namespace

}  // namespace graphlint::recorder
