#include "tests/support/files.h"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

namespace graphlint::test {
namespace fs = std::filesystem;

std::string quoted(const Path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

void expect(const Outcome& outcome, int exit_code, std::string_view text) {
  INFO("wanted: ", text, "\ngot: ", outcome.out, outcome.err);
  CHECK(outcome.exit_code == exit_code);
  CHECK(contains(outcome.out + outcome.err, text));
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "graphlint-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
  fs::create_directory(path_ = fs::canonical(pattern) / "work");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
}

Path Scratch::write(const Path& name, std::string_view content) const {
  fs::create_directories((path_ / name).parent_path());
  trace::write_file(path_ / name, content);
  return path_ / name;
}

std::string Scratch::read(const Path& name) const { return trace::read_file(path_ / name); }

Outcome Scratch::shell(const std::string& command) const {
  const Path out = path_.parent_path() / "out", err = path_.parent_path() / "err";
  const std::string script = fmt::format("cd {} && PATH={}:$PATH && {{ {}\n}} >{} 2>{} </dev/null", quoted(path_),
                                         quoted(built_path("bin")), command, quoted(out), quoted(err));
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), trace::read_file(out),
          trace::read_file(err)};
}

}  // namespace graphlint::test
