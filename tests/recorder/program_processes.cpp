// Stories about processes, and the ways in which a program can end.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tests/recorder/program.h"

namespace {

void replay(int count, bool is_stale = false) {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture_lookup(stream, buffer);
  if (is_stale) cuMemFree(buffer);  // cause: stale
  for (int step = 0; step < count; ++step) cuGraphLaunch(exec, stream);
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
  for (int file = 0; file < FD_SETSIZE; ++file) close(file);
  replay(100'000);
}

void use_up_descriptors() {
  replay(1);
  const rlimit limit{64, 64};
  setrlimit(RLIMIT_NOFILE, &limit);
  while (open("/dev/null", O_RDONLY) >= 0) {
  }
  replay(100'000);
  std::puts("unharmed");
}

void limit_file_size() {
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
      {"fork-in-capture", fork_in_capture},
      {"forked-workers",
       [] {
         for (const bool is_stale : {false, true}) in_child([=] { replay(2, is_stale); });
       }},
      {"exec", after_replays([] { execl(program_invocation_name, "program", "clean", nullptr); })},
      {"kill", after_replays([] { raise(SIGKILL); })},
      {"segfault", after_replays([] { raise(SIGSEGV); })},
      {"abort", after_replays([] { std::abort(); })},
      {"_exit", after_replays([] { _exit(0); })},
      {"fail", after_replays([] { std::exit(7); })},
      {"stale-then-crash", [] { replay(1, true), raise(SIGSEGV); }},
      {"killed-in-capture", [] { cuStreamBeginCapture(new_stream(), CU_STREAM_CAPTURE_MODE_GLOBAL), raise(SIGKILL); }},
      {"close-everything", close_everything},
      {"file-size-limit", limit_file_size},
      {"serve", serve},
      {"short-run", [] { replay(200'000), print_peak_memory(); }},
      {"long-run", [] { replay(1'000'000), print_peak_memory(); }},
      {"stale-long-run", [] { replay(1'000'000, true), std::puts("unharmed"); }},
      {"long-then-wait", [] { replay(6'000'000), std::fclose(std::fopen("ready", "w")), pause(); }},
      {"no-descriptors-left", use_up_descriptors},
  };
}

int main(int /*argc*/, char** argv) {
  Stories stories = memory_stories();
  stories.merge(call_stories());
  stories.merge(child_stories());
  stories.merge(footprint_stories());
  stories.merge(pinned_stories());
  stories.merge(probe_stories());
  stories.merge(process_stories());
  stories.merge(step_stories());
  stories.merge(thread_stories());
  stories.merge(value_stories());
  stories.at(argv[1])();
}
