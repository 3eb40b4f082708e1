// --probe footprints, against a Sanitizer API that faults where the real one does.
#include "tests/recorder/needs.h"
#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

struct Measuring : Recording {
  Outcome measure(const std::string& name, const std::string& options = "", const std::string& variables = "") const {
    return story(name, "--probe footprints " + options,
                 "FAKE_REAL_MEMORY=1 FAKE_CUBIN=" + quoted(source_path("tests/recorder/cubins/sm_90.cubin")) +
                     " GRAPHLINT_SANITIZER_LIBRARY=" + built("libcuda.so.1") + " " + variables);
  }
};

}  // namespace

#define MEASURING(title) TEST_CASE_FIXTURE(Measuring, title)

MEASURING("nodes that write the same bytes are an error, although their graph was destroyed") {
  const Outcome outcome = measure("stores-together");
  expect_finding(outcome, "missing-edge", "beside");
  expect(outcome, 1, "both touch bytes 64 to 79");
}

MEASURING("the first 16 launches are measured or those that were chosen, and no others run patched") {
  const Outcome usual = measure("stores-apart"), chosen = measure("stores-apart", "--probe-launches 30-31");
  expect(usual, 0, "footprints were measured for 16 of 40 launches");
  expect(usual, 0, "no findings");
  CHECK(usual.out == "0 waits, error 0, 32 patched\n");
  expect(chosen, 0, "footprints were measured for 2 of 40 launches");
  CHECK(chosen.out == "0 waits, error 0, 4 patched\n");
}

MEASURING("an eager kernel is measured if it uses a graph's buffer") {
  const Outcome outcome = measure("eager-store");
  expect_finding(outcome, "replay-race", "eager");
  expect(outcome, 1, "and 1 eager kernel");
}

MEASURING("an executable that was changed without patches never runs with them") {
  const Outcome outcome = measure("change-after-the-chosen");
  CHECK(contains(outcome.out, "error 0"));
  expect(outcome, 0, "left out kernels that also belong to a graph which was changed");
}

MEASURING(
    "work that waits for the program, or that could be patched only in a capture, is left out, and that is said") {
  for (const char* name : {"work-that-waits", "stores-in-a-capture"}) {
    const Outcome outcome = measure(name);
    CHECK(contains(outcome.out, "error 0"));
    expect(outcome, 0, "left out work that waits for later work");
  }
}

MEASURING("threads launch while modules are patched, beside the other probes too") {
  for (const char* options : {"", "--probe progress,values"}) {
    const Outcome outcome = measure("stores-from-threads", options);
    CHECK(contains(outcome.out, "error 0"));
    expect(outcome, 0, "footprints were measured for 192 of 240 launches");
  }
}

MEASURING("without the interface the program runs on, and the recording is incomplete") {
  const Outcome held = measure("stores-apart", "", "FAKE_PROFILER=1"),
                other = measure("stores-apart", "", "GRAPHLINT_SANITIZER_LIBRARY=/bin/sh");
  expect(held, 3, "a profiler or another tool holds");
  expect(other, 3, "the footprints probe did not start");
  CHECK(held.out == "0 waits, error 0, 0 patched\n");
}

MEASURING("what can be known before the program starts refuses the run") {
  for (const auto& [variables, cause] : {std::pair("GRAPHLINT_SANITIZER_LIBRARY=none.so", "none.so, which is no file"),
                                         {"CUDA_INJECTION64_PATH=x", "CUDA_INJECTION64_PATH is set"}}) {
    const Outcome outcome = measure("stores-apart", "", variables);
    expect(outcome, 2, cause);
    CHECK(outcome.out.empty());
  }
}

MEASURING("the library is found in a toolkit, in conda and in pip") {
  for (const auto& [variable, folder] : {std::pair("CUDA_HOME", "compute-sanitizer"),
                                         {"CONDA_PREFIX", "compute-sanitizer"},
                                         {"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"}}) {
    const std::string library = std::string("[a b]/") + folder + "/libsanitizer-public.so";
    shell("rm -rf '[a b]'; install -D /dev/null '" + library + "'");
    const Outcome outcome = run("printenv GRAPHLINT_SANITIZER_LIBRARY", "--probe footprints",
                                std::string("env -u VIRTUAL_ENV -u CONDA_PREFIX ") + variable + "=\"$PWD/[a b]\"");
    CHECK(contains(outcome.out, library));
  }
}

MEASURING("the declarations of the Sanitizer API agree with NVIDIA's headers") {
  const std::vector<std::string> folders = paths_in("GRAPHLINT_TEST_SANITIZERS");
  if (folders.empty()) return skip_without("GRAPHLINT_TEST_SANITIZERS");
  for (const std::string& folder : folders) {
    const Outcome outcome = shell("c++ -std=c++20 -fsyntax-only -I" + quoted(source_path("")) + " -I" +
                                  quoted(Path(folder)) + " -I" + quoted(Path(GRAPHLINT_CUDA_INCLUDE_DIR)) + " " +
                                  quoted(source_path("tests/recorder/sanitizer_headers.cpp")));
    CHECK_MESSAGE(outcome.exit_code == 0, outcome.err);
  }
}

}  // namespace graphlint::test
