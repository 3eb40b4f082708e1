// make_ttir.py has the kernels that the fixtures were compiled from.
#include "recorder/adapters/triton/ttir.h"

#include <doctest/doctest.h>

#include <fstream>
#include <sstream>

#include "tests/recorder/declarations.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

using recorder::triton::read_ttir;

std::string fixture(const std::string& kernel) {
  std::ostringstream text;
  text << std::ifstream(source_path("tests/recorder/ttir/3.6.0/" + kernel + ".ttir")).rdbuf();
  return text.str();
}

std::string declared_by(const std::string& ttir) {
  const auto kernel = read_ttir(ttir);
  return kernel ? spelled(kernel->declarations) : "unreadable";
}

std::string declared_by_ttir(const std::string& kernel) { return declared_by(fixture(kernel)); }

std::string kernel_with(const std::string& body) {
  return "tt.func public @k(%p: !tt.ptr<f32> loc(\"p\"(#loc))) {\n" + body + "}\n";
}

}  // namespace

TEST_CASE("TTIR gives a kernel's name, and its arguments' names, types, loads and stores") {
  CHECK(declared_by_ttir("add") == "left:r right:r total:rw spare:- offset:- scale:-");
  const auto kernel = read_ttir(fixture("add")).value_or(recorder::triton::Kernel{});
  CHECK(kernel.name == "add");
  std::string types;
  for (const events::Declaration& argument : kernel.declarations) types += argument.type + " ";
  CHECK(types == "*f32 *f32 *f32 *bf16 i64 f32 ");
}

TEST_CASE("a pointer is followed through loops, branches, block pointers and descriptors") {
  CHECK(declared_by_ttir("walk") == "source:r target:w counter:rw lock:rw count:-");
  CHECK(declared_by_ttir("choose") == "first:r[] second:r[] third:rw fourth:w flag:-");
  CHECK(declared_by_ttir("blocks") == "source:r target:w rows:- stride:-");
  CHECK(declared_by_ttir("descriptors") == "source:r target:w rows:-");
}

TEST_CASE("an access is indexed if its offset or its loop's bounds were loaded") {
  CHECK(declared_by_ttir("paged") == "out:w cache:r[] table:r lengths:r copy:w[] most:-");
  CHECK(declared_by_ttir("ragged") == "values:r[] bounds:r chain:r[] out:w");
  CHECK(declared_by_ttir("early") == "slots:r out:w[] count:-");
}

TEST_CASE("an argument that goes where it cannot be followed has an unknown direction") {
  CHECK(declared_by_ttir("swap") == "front:? back:? count:-");
  CHECK(declared_by_ttir("opaque") == "called:? assembled:? looped:? plain:w");
  CHECK(declared_by_ttir("addresses") == "address:r table:r leaked:? kept:? out:w");
  CHECK(declared_by_ttir("described") == "tiles:? tiles:- tiles:- tiles:- tiles:- out:w");
  CHECK(declared_by(kernel_with("%0 = tt.load %p\ntt.operation_of_the_future %p\n")) == "p:?");
}

TEST_CASE("TTIR that is cut off, doubled or uses undefined values is not read") {
  const std::string text = fixture("walk");
  const std::size_t body_end = text.find("\n  } loc(#loc)");
  REQUIRE(body_end != std::string::npos);
  for (std::size_t length = 0; length < body_end; length += 7) CHECK_FALSE(read_ttir(text.substr(0, length)));
  CHECK_FALSE(read_ttir(text + text));
  CHECK_FALSE(read_ttir(kernel_with("%0 = tt.load %missing\n")));
  CHECK_FALSE(read_ttir(kernel_with("%0:2 = tt.split %p\ntt.store %0#2, %p\n")));
}

TEST_CASE("damaged TTIR never yields more arguments than it has") {
  const std::string text = fixture("swap");
  for (std::size_t at = 0; at < text.size(); at += 3) {
    for (const char sign : {'\n', '%', '}', '"'}) {
      std::string damaged = text;
      damaged[at] = sign;
      if (const auto kernel = read_ttir(damaged)) CHECK(kernel->declarations.size() <= 3);
    }
  }
}

TEST_CASE("a very long, deep or self-referring kernel is read") {
  constexpr int kCount = 20'000;
  std::string chain = "%v0 = tt.splat %p\n", nest;
  for (int index = 0; index < kCount; ++index) {
    chain += "%v" + std::to_string(index + 1) + " = tt.addptr %v" + std::to_string(index) + "\n";
    nest += "scf.if %c {\n";
  }
  CHECK(declared_by(kernel_with(chain + "tt.store %v" + std::to_string(kCount) + "\n")) == "p:w");
  nest += "%0 = tt.load %p\n";
  for (int index = 0; index < kCount; ++index) nest += "}\n";
  CHECK(declared_by(kernel_with("%c = arith.constant true\n" + nest)) == "p:r");
  CHECK(declared_by("#loc = loc(#loc)\n" + kernel_with("%0:99999999999 = tt.load %p\n")) == "p:r");
}

}  // namespace graphlint::test
