#include "report/sources.h"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include "report/escape.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

using report::Sources;

TEST_CASE("source lines are read whatever their line breaks") {
  const Scratch folder;
  folder.write("a.cu", "\xef\xbb\xbfone\r\n\r\n  three");
  const Sources sources(folder.path());
  CHECK(sources.line("a.cu", 1) == "one");
  CHECK(sources.line("a.cu", 2) == "");
  CHECK(sources.line((folder / "a.cu").string(), 3) == "  three");
  CHECK_FALSE(sources.line("a.cu", 0));
  CHECK_FALSE(sources.line("a.cu", 4));
}

TEST_CASE("nothing is read from outside the root, from .git, or from what is no ordinary source file") {
  const Scratch folder;
  const Path secret = folder.write("root-secrets/key", "secret\n");
  folder.write("root/.git/config", "secret\n");
  folder.write("root/huge.cu", std::string(9 << 20, 'x'));
  folder.write("root/real.cu", "code\n");
  std::filesystem::create_symlink(secret, folder / "root/file-link");
  std::filesystem::create_symlink(secret.parent_path(), folder / "root/folder-link");
  std::filesystem::create_symlink("real.cu", folder / "root/inner-link");
  REQUIRE(mkfifo((folder / "root/pipe").c_str(), 0600) == 0);

  const Sources sources(folder / "root", {{"/mapped", secret.parent_path()}});
  for (const char* file : {secret.c_str(), "../root-secrets/key", "file-link", "folder-link/key", "/mapped/key",
                           ".git/config", "huge.cu", "pipe", ".", "", "missing.cu"}) {
    INFO(file);
    CHECK_FALSE(sources.line(file, 1));
  }
  CHECK(sources.line("inner-link", 1) == "code");
}

TEST_CASE("the first mapping that matches whole folder names applies") {
  const Scratch folder;
  const Sources sources(folder.path(), {{"/build/lib/", "vendor"}, {"/build", "."}, {"/ci", folder / "src"}});
  CHECK(sources.path_of("/build/lib/a.cu") == "vendor/a.cu");
  CHECK(sources.path_of("/build/out/../src/a.cu") == "src/a.cu");
  CHECK(sources.path_of("/ci/a.cu") == "src/a.cu");
  CHECK(sources.path_of("/builder/a.cu") == "/builder/a.cu");
}

TEST_CASE("only well-formed UTF-8 survives") {
  const std::string replaced = "\xef\xbf\xbd";
  CHECK(report::valid_utf8("é€😀") == "é€😀");
  CHECK(report::valid_utf8("a\xe2\x82") == "a" + replaced + replaced);          // cut short
  CHECK(report::valid_utf8("\xc0\x9b") == replaced + replaced);                 // an overlong escape character
  CHECK(report::valid_utf8("\xed\xa0\x80") == replaced + replaced + replaced);  // a surrogate
  CHECK(report::terminal_safe(std::string("a\0\r\x7f", 4)) == "a\\u0000\\u000d\\u007f");
}

TEST_CASE("a hidden file is never quoted, but a file in a hidden folder is") {
  const Scratch folder;
  for (const char* file : {".env", "app/.netrc", "keys", ".venv/lib/model.py"}) folder.write(file, "text\n");
  std::filesystem::create_symlink(".env", folder / "a.cu");
  std::filesystem::create_symlink("keys", folder / ".keys");
  const Sources sources(folder.path());
  for (const char* file : {".env", "app/../.env", "app/.netrc", "a.cu", ".keys"})
    CHECK_MESSAGE(!sources.line(file, 1), file);
  CHECK(sources.line(".venv/lib/model.py", 1) == "text");
}

}  // namespace
}  // namespace graphlint::test
