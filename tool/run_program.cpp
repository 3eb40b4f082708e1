#include "tool/run_program.h"

#include <elf.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include "trace/error.h"

namespace graphlint::tool {
namespace {

using How = events::RunEnded::How;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

constexpr const char* kShell = "/bin/sh";

// Signals are taken one at a time from the waiting loop, so no handler runs.
class BlockedSignals {
 public:
  BlockedSignals() {
    std::signal(SIGCHLD, SIG_DFL);
    sigemptyset(&blocked_);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
      struct sigaction current {};
      sigaction(number, nullptr, &current);
      if (current.sa_handler != SIG_IGN) sigaddset(&blocked_, number);  // nohup stays in force
    }
    sigprocmask(SIG_BLOCK, &blocked_, &previous_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() {
    while (next(Clock::now())) {
    }
    sigprocmask(SIG_SETMASK, &previous_, nullptr);
  }

  [[nodiscard]] const sigset_t& previous() const { return previous_; }

  std::optional<siginfo_t> next(Clock::time_point deadline) {
    const auto wait = std::clamp<Clock::duration>(deadline - Clock::now(), 0s, 1h);
    const timespec limit{wait / 1s, (wait % 1s) / 1ns};
    siginfo_t info{};
    return sigtimedwait(&blocked_, &info, &limit) > 0 ? std::optional(info) : std::nullopt;
  }

 private:
  sigset_t blocked_{}, previous_{};
};

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// As shells tell a script with no #! from a program for another machine.
bool has_text_as_first_line(const trace::Path& file) {
  constexpr std::size_t kStart = 128;
  const std::string start = trace::read_file(file, kStart);
  return !start.starts_with(ELFMAG) && start.find('\0') >= start.find('\n');
}

pid_t spawn(const Job& job, const sigset_t& mask) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawn(&child, job.executable.c_str(), nullptr, &attributes, pointers_to(job.arguments).data(),
                                pointers_to(job.environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return child;
  if (error == ENOEXEC && job.executable != kShell && has_text_as_first_line(job.executable)) {
    Job script = job;
    script.executable = kShell;
    script.arguments.front() = job.executable;
    script.arguments.insert(script.arguments.begin(), {"sh", "--"});
    return spawn(script, mask);
  }
  throw Error(fmt::format("cannot run {}: {}", job.arguments.front(),
                          error == ENOENT    ? "its interpreter does not exist"
                          : error == ENOEXEC ? "it is neither a script nor a program for this machine"
                                             : std::strerror(error)));
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::string line, state;
    pid_t parent = 0;
    if (pid <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), line)) continue;
    if (std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent) children.emplace(parent, pid);
  }
  return children;
}

// Orphans come to graphlint, so this reaches workers that have left their launcher's process group too.
void signal_descendants(int number) {
  const auto children = children_by_parent();
  for (std::vector<pid_t> pending{getpid()}; !pending.empty();) {
    const auto [first, last] = children.equal_range(pending.back());
    pending.pop_back();
    for (auto child = first; child != last; ++child) {
      kill(child->second, number);
      pending.push_back(child->second);
    }
  }
}

// Waits for the job's processes, and notes the first that crashed.
class Reaper {
 public:
  // As waitpid, without waiting.
  pid_t next(int& status) {
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended > 0 && crash_ == 0) crash_ = crash_in(status);
    return ended;
  }

  [[nodiscard]] int crash() const { return crash_; }
  void forget_crash() { crash_ = 0; }

 private:
  // A shell passes on its program's signal as an exit status.
  static int crash_in(int status) {
    constexpr int kShellOffset = 128;
    constexpr std::array kCrashes{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ};
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - kShellOffset;
    return std::ranges::find(kCrashes, number) != kCrashes.end() ? number : 0;
  }

  int crash_ = 0;
};

// False if some are still running at the deadline.
bool wait_for_orphans(Reaper& reaper, BlockedSignals& signals, Clock::time_point deadline) {
  for (int status = 0;;) {
    const pid_t ended = reaper.next(status);
    if (ended < 0) return true;
    if (ended > 0) continue;
    const auto info = signals.next(deadline);
    if (!info || info->si_signo != SIGCHLD) return false;
  }
}

}  // namespace

events::RunEnded run_job(const Job& job) {
  BlockedSignals signals;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = spawn(job, signals.previous());
  const auto deadline =
      job.timeout_seconds ? Clock::now() + std::chrono::seconds(*job.timeout_seconds) : Clock::time_point::max();

  Reaper reaper;
  int status = 0, interruption = 0;
  bool came_from_terminal = false;
  Clock::time_point next_chore;
  for (pid_t ended = 0; (ended = reaper.next(status)) != child;) {
    if (interruption == 0) reaper.forget_crash();  // until then, an orphan's end is the program's business
    if (ended > 0) continue;
    if (Clock::now() >= deadline) {
      // No gentler signal: a handler that synchronised or cleaned up would blur which launch had hung.
      do signal_descendants(SIGKILL);
      while (!wait_for_orphans(reaper, signals, Clock::now() + 1s) && Clock::now() < deadline + 30s);
      return {How::kTimedOut, job.timeout_seconds.value_or(0)};
    }
    if (Clock::now() >= next_chore) next_chore = job.chore() ? Clock::now() : Clock::now() + 500ms;
    const auto info = signals.next(std::min(deadline, next_chore));
    if (!info || info->si_signo == SIGCHLD) continue;
    came_from_terminal = info->si_code == SI_KERNEL;  // then the program has had it too
    if (!came_from_terminal) kill(child, info->si_signo);
    if (info->si_signo == SIGINT || info->si_signo == SIGTERM || info->si_signo == SIGHUP)
      interruption = info->si_signo;
  }
  // The terminal's signal can end the program before graphlint has taken its own.
  while (const auto info = signals.next(Clock::now())) {
    if (info->si_signo == SIGINT && info->si_code == SI_KERNEL) interruption = SIGINT, came_from_terminal = true;
  }

  // A shell wrapper dies without passing the signal on. Otherwise orphans are helpers on their way out, or daemons.
  if (interruption != 0 && !came_from_terminal) signal_descendants(interruption);
  const bool left_processes = !wait_for_orphans(reaper, signals, Clock::now() + (interruption != 0 ? 10s : 300ms));
  const auto [how, code] = interruption != 0 && reaper.crash() != 0 ? std::pair(How::kSignalled, reaper.crash())
                           : interruption != 0                      ? std::pair(How::kInterrupted, interruption)
                           : WIFSIGNALED(status)                    ? std::pair(How::kSignalled, WTERMSIG(status))
                                                                    : std::pair(How::kExited, WEXITSTATUS(status));
  return {.how = how, .status = static_cast<std::uint32_t>(code), .left_processes = left_processes};
}

}  // namespace graphlint::tool
