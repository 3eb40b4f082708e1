// Stories about children: how they are started, and how they are ended.
#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "tests/recorder/program.h"

// It is newer than glibc 2.28.
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

// So is execveat, and an emulator may lack the system call. fexecve is how older programs do the same.
#if !__GLIBC_PREREQ(2, 34)
#define execveat(folder, file, arguments, environment, flags) \
  fexecve(openat(folder, file, O_RDONLY), arguments, environment)
#endif

namespace {

constexpr uid_t kNobody = 65534;

void spawn(decltype(posix_spawn) start, char** arguments, char** environment) {
  pid_t child = 0;
  if (start(&child, arguments[0], nullptr, nullptr, arguments, environment) == 0) waitpid(child, nullptr, 0);
}

void execute_after_vfork(char** arguments, char** environment) {
  const pid_t child = vfork();
  if (child == 0) _exit(execve(arguments[0], arguments, environment));
  waitpid(child, nullptr, 0);
}

// Thirteen children, none of which is given the recorder's variables.
void start_in_every_way() {
  std::string self = program_invocation_name, story = "greet", greeting = "GREETING=it's me";
  char* arguments[] = {self.data(), story.data(), nullptr};
  char* environment[] = {greeting.data(), nullptr};
  const char* file = self.c_str();
  clearenv();
  execute_after_vfork(arguments, environment);
  in_child([&] { execvpe(file, arguments, environment); });
  in_child([&] { execle(file, file, "greet", nullptr, environment); });
  in_child([&] { fexecve(open(file, O_RDONLY), arguments, environment); });
  in_child([&] { execveat(AT_FDCWD, file, arguments, environment, 0); });
  spawn(posix_spawn, arguments, environment);
  spawn(posix_spawnp, arguments, environment);
  putenv(greeting.data());
  in_child([&] { execv(file, arguments); });
  in_child([&] { execvp(file, arguments); });
  in_child([&] { execl(file, file, "greet", nullptr); });
  in_child([&] { execlp(file, file, "greet", nullptr); });
  const std::string command = "'" + self + "' greet; exit 3";
  const int by_system = std::system(command.c_str()), by_popen = pclose(popen(command.c_str(), "w"));
  std::printf("%d %d, %s\n", WEXITSTATUS(by_system), WEXITSTATUS(by_popen),
              environ[1] == nullptr ? "unchanged" : "changed");
}

void greet() {
  new_buffer();
  std::puts(std::getenv("GREETING"));
}

void work_as_nobody() {
  in_child([] {
    if (setuid(kNobody) == 0) new_buffer();
  });
  for (const char* program : {"/bin/true", "/bin/sh"}) {
    in_child([=] {
      if (setuid(kNobody) == 0) execl(program, program, "-c", ":", nullptr);
    });
  }
}

void work_without_descriptors() {
  const rlimit limit{0, 0};
  setrlimit(RLIMIT_NOFILE, &limit);
  new_buffer();
}

// The worker leads a group of its own, and has used CUDA by the time that `end` is called.
void end_worker(const std::function<void(pid_t)>& end, void (*on_terminate)(int) = SIG_DFL) {
  std::array<int, 2> ready{};
  char byte = 0;
  if (pipe(ready.data()) != 0) std::abort();
  const pid_t worker = fork();
  if (worker == 0) {
    setpgid(0, 0);
    std::signal(SIGTERM, on_terminate);
    for (const int number : {SIGINT, SIGHUP}) std::signal(number, SIG_DFL);
    std::signal(SIGUSR1, [](int /*number*/) { kill(0, SIGTERM); });
    new_buffer();
    if (write(ready[1], &byte, 1) == 1) sleep(60);
    _exit(1);
  }
  if (read(ready[0], &byte, 1) == 1) end(worker);
  waitpid(worker, nullptr, 0);
}

void stop_workers() {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) end_worker([=](pid_t worker) { kill(worker, number); });
  end_worker([](pid_t worker) { killpg(worker, SIGTERM); });
  end_worker([](pid_t worker) { sigqueue(worker, SIGTERM, {}); });
  end_worker([](pid_t worker) {
    const long descriptor = syscall(SYS_pidfd_open, worker, 0);
    descriptor >= 0 ? syscall(SYS_pidfd_send_signal, descriptor, SIGTERM, nullptr, 0)
                    : syscall(SYS_kill, worker, SIGTERM);
  });
}

void lose_workers() {
  end_worker([](pid_t worker) { kill(worker, SIGKILL); });
  end_worker([](pid_t worker) { kill(worker, SIGUSR1); });
  end_worker([](pid_t worker) { kill(worker, SIGTERM); }, [](int /*number*/) { raise(SIGSEGV); });
  end_worker([](pid_t worker) { kill(worker, SIGTERM), kill(worker, SIGKILL); }, SIG_IGN);
}

}  // namespace

Stories child_stories() {
  return {{"every-way", start_in_every_way}, {"greet", greet},
          {"nobody", work_as_nobody},        {"no-descriptors-at-all", work_without_descriptors},
          {"stopped-workers", stop_workers}, {"lost-workers", lose_workers}};
}
