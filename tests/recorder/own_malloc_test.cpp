// Programs that have malloc linked in.
#include "tests/recorder/needs.h"
#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

// Sanitizers of some ages cannot cope with a fully randomised address space.
const std::string kFixedAddresses = "$(setarch -R true 2>/dev/null && echo setarch -R)";

bool has(const Recording& test, const std::string& what, const std::string& probe) {
  if (test.shell(probe).exit_code == 0) return true;
  skip_without(what);
  return false;
}

void expect_same_results(const Recording& test) {
  const Outcome bare = test.shell(kFixedAddresses + " ./program");
  REQUIRE_MESSAGE(bare.exit_code == 0, bare.err);
  const Outcome recorded = test.run(kFixedAddresses + " ./program");
  expect_finding(recorded, "stale-address", "own-malloc");
  CHECK(recorded.out == bare.out);
  CHECK_FALSE(contains(recorded.err, "Sanitizer"));
  const auto run = Events(test / "graphlint.trace").all<events::RunEnded>().at(0);
  CHECK(run.how == events::RunEnded::How::kExited);
  CHECK(run.status == 0);
}

void test_c_program(const Recording& test, const std::string& compiler, const std::string& flags) {
  test.write("empty.c", "int main(void) { return 0; }\n");
  if (!has(test, compiler + " " + flags,
           compiler + " empty.c -pthread " + flags + " && " + kFixedAddresses + " ./a.out"))
    return;
  const Outcome build = test.shell(compiler + " -g -o program " + quoted(source_path("tests/recorder/own_malloc.c")) +
                                   " -I" + quoted(Path(GRAPHLINT_CUDA_INCLUDE_DIR)) + " " + built("libcuda.so.1") +
                                   " -Wl,-rpath," + built("") + " -pthread " + flags);
  REQUIRE_MESSAGE(build.exit_code == 0, build.err);
  expect_same_results(test);
  CHECK(contains(Events(test / "graphlint.trace").blind_spots(), "has its own free()"));
}

}  // namespace

RECORDING("a program built with Clang's AddressSanitizer runs as it does alone") {
  test_c_program(*this, "clang", "-fsanitize=address");
}

RECORDING("a program built with Clang's ThreadSanitizer runs as it does alone") {
  test_c_program(*this, "clang", "-fsanitize=thread");
}

RECORDING("a program with a static jemalloc runs as it does alone") {
  test_c_program(*this, "cc", "-l:libjemalloc_pic.a -lm -ldl");
}

RECORDING("rustc runs under the recorder, and so does what it builds") {
  if (!has(*this, "rustc", "rustc --version")) return;
  const Outcome build = run("rustc -g -o program " + quoted(source_path("tests/recorder/own_malloc.rs")) + " -L " +
                                built("") + " -C link-arg=-Wl,-rpath," + built(""),
                            "--allow-empty");
  expect(build, 0, "made no CUDA calls");
  expect_same_results(*this);
}

}  // namespace graphlint::test
