// Stories about threads, processes and the ways in which a program can end.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "tests/recorder/program.h"

namespace {

void replay(int count, bool is_stale = false) {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture_lookup(stream, buffer);
  if (is_stale) cuMemFree(buffer);  // cause: stale
  for (int step = 0; step < count; ++step) cuGraphLaunch(exec, stream);
}

void many_threads() {
  constexpr int kThreads = 8, kRounds = 100;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([] {
      CUstream stream = new_stream();
      for (int round = 0; round < kRounds; ++round) {
        const CUdeviceptr buffer = new_buffer();
        const std::vector<char> source(64);
        CUgraphExec exec = capture(stream, [&] {
          cuMemcpyHtoDAsync(buffer, source.data(), source.size(), stream);
          launch(stream, buffer);
        });
        for (int step = 0; step < 3; ++step) cuGraphLaunch(exec, stream);
        launch(stream, buffer);
        cuStreamSynchronize(stream);
        cuGraphExecDestroy(exec);
        cuMemFree(buffer);
      }
      cuStreamDestroy(stream);
    });
  }
}

void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

void fork_in_capture() {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture(stream, [=] {
    in_child([] { std::exit(0); });
    in_child([] { replay(2); });
    launch(stream, buffer);
  });
  cuGraphLaunch(exec, stream);
}

void close_everything() {
  replay(1);
  close_range(0, ~0U, 0);
  replay(100'000);
}

// A limit on file size fails the log's growth just as a full disk does.
void fill_the_disk() {
  replay(1);
  const rlimit limit{200'000, 200'000};
  setrlimit(RLIMIT_FSIZE, &limit);
  replay(100'000);
  std::puts("unharmed");
}

void announce_and_wait() {
  std::fclose(std::fopen("ready", "w"));
  cuStreamSynchronize(nullptr);
}

void serve() {
  std::signal(SIGTERM, [](int /*number*/) { _exit(write(STDOUT_FILENO, "stopping\n", 9) > 0 ? 0 : 1); });
  replay(3);
  fake_hang();
  announce_and_wait();
}

void print_peak_memory(int replays) {
  replay(replays);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

}  // namespace

Stories process_stories() {
  const auto after_replays = [](const std::function<void()>& end) {
    return [end] {
      replay(5);
      end();
    };
  };
  return {
      {"clean", [] { replay(5); }},
      {"stale", [] { replay(5, true); }},
      {"no-graphs", [] { launch(nullptr, new_buffer()); }},
      {"threads", many_threads},
      {"fork-in-capture", fork_in_capture},
      {"forked-workers",
       [] {
         for (const bool is_stale : {false, true}) in_child([=] { replay(2, is_stale); });
       }},
      {"exec", after_replays([] { execl("/proc/self/exe", "program", "clean", nullptr); })},
      {"kill", after_replays([] { raise(SIGKILL); })},
      {"segfault", after_replays([] { raise(SIGSEGV); })},
      {"abort", after_replays([] { std::abort(); })},
      {"_exit", after_replays([] { _exit(0); })},
      {"fail", after_replays([] { std::exit(7); })},
      {"stale-then-crash", [] { replay(1, true), raise(SIGSEGV); }},
      {"killed-in-capture", [] { cuStreamBeginCapture(new_stream(), CU_STREAM_CAPTURE_MODE_GLOBAL), raise(SIGKILL); }},
      {"close-everything", close_everything},
      {"fill-the-disk", fill_the_disk},
      {"serve", serve},
      {"short-run", [] { print_peak_memory(200'000); }},
      {"long-run", [] { print_peak_memory(1'000'000); }},
  };
}

int main(int /*argc*/, char** argv) {
  Stories stories = memory_stories();
  stories.merge(process_stories());
  stories.at(argv[1])();
}
