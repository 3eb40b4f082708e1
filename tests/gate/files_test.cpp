// Which files a command reads, which it skips, and which it may replace.
#include <vector>

#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

TEST_CASE("a folder's skipped files are named in every report, unless nobody would take them for input") {
  const Checkout team;
  const std::string dump = quoted(source_path("tests/dumps/nested_plain.dot"));
  team.shell(
      "mkdir -p job/node2 job/src; cd job; cp ../graphlint.trace 0.trace; cp 0.trace node2/; gzip <0.trace >1.trace.gz;"
      ": >empty.dot; echo hi >log.txt; echo hi >src/a.c; graphlint dot picture.dot --from 0.trace;"
      "{ echo Running; cat " +
      dump + "; } >stray.txt; iconv -t UTF-16 " + dump + " >wide.txt");
  const Outcome outcome = team.check("job --json r.json --sarif r.sarif");
  for (const std::string& report : {outcome.out, team.read("r.json"), team.read("r.sarif")}) {
    for (const char* sentence :
         {"job/1.trace.gz was skipped: it is compressed", "job/empty.dot was skipped: it is empty",
          "job/stray.txt was skipped: other text comes before", "job/wide.txt was skipped: it is UTF-16",
          "job/node2 was skipped: a folder's subfolders"})
      CHECK_MESSAGE(contains(report, sentence), sentence);
    for (const char* name : {"log.txt", "job/src", "picture.dot"}) CHECK_FALSE(contains(report, name));
  }
  CHECK_FALSE(contains(team.check("job job/node2/").out, "node2 was skipped"));
  CHECK(contains(team.shell("graphlint graphs job").err, "1.trace.gz was skipped"));
  check_refusal(team.check("job/stray.txt"), "job/stray.txt is not a graphlint trace or a dump: other text comes");
  check_refusal(team.check("job/empty.dot"), ": it is empty");
  check_refusal(team.shell("rm job/0.trace; graphlint check job"), "holds no traces or dumps (1.trace.gz was skipped");
}

TEST_CASE("what a killed run was still writing is not counted") {
  const Checkout team;
  team.shell("cp graphlint.trace graphlint.trace.123.tmp");
  const Outcome outcome = team.check(".");
  check_report(outcome, 1, "checked 1 graph ");
  check_report(outcome, 1, "graphlint.trace.123.tmp was skipped: a run had not finished writing it");
}

TEST_CASE("the order of inputs changes no output") {
  const Checkout team("second");
  team.shell("cp graphlint.trace b.trace");
  team.switch_to("known");
  team.shell("cp graphlint.trace a.trace; cp " + quoted(source_path("tests/dumps/missing_edge_bug_verbose.dot")) +
             " c.dot");
  const auto outputs_of = [&team](const std::string& inputs) {
    return team.check(inputs + " -v --json j --sarif s --junit u --html h --dot d.dot; cat j s u h d.dot").out;
  };
  const std::string sorted = outputs_of("./a.trace a.trace b.trace c.dot");
  CHECK(contains(sorted, "missing-edge"));
  const bool is_same = outputs_of("c.dot b.trace a.trace ./a.trace") == sorted;
  CHECK(is_same);
}

TEST_CASE("an output replaces its own kind, an empty file or a device, and nothing else") {
  const Checkout team;
  const std::vector<std::string> commands{"check --json ", "check --sarif ",          "check --junit ",
                                          "check --html ", "check --write-baseline ", "diff :1 :1 --json "};
  const std::string source = team.read("src/server.cu");
  for (std::size_t kind = 0; kind < commands.size(); ++kind) {
    const std::string command = "graphlint " + commands[kind], file = "out" + std::to_string(kind);
    CAPTURE(command);
    team.write(file, "");
    for (const std::string& target : {file, file, std::string("/dev/null")})
      CHECK(team.shell(command + target).err.empty());
    check_refusal(team.shell(command + "src/server.cu"), "would overwrite src/server.cu, which is not a");
    const std::string written = team.read(file);
    for (const std::string& other : commands) {
      if (other != commands[kind]) check_refusal(team.shell("graphlint " + other + file), "would overwrite the ");
    }
    CHECK(team.read(file) == written);
  }
  CHECK(team.read("src/server.cu") == source);
  team.write("schema.json", trace::read_file(source_path("docs/report.schema.json")));
  check_refusal(team.check("--json schema.json"), "is not a JSON report");
  CHECK(team.shell("mkfifo pipe; cat pipe & graphlint check --json pipe >/dev/null; wait").out.starts_with("{\n"));
}

TEST_CASE("a baseline that an editor or a merge has changed can be written anew") {
  const Checkout team;
  for (const char* baseline :
       {"\xef\xbb\xbf{\r\n\"findings\":[],\r\n\t\"graphlint_baseline\" : 1}", "// ours\n{\"graphlint_baseline\": 1}",
        "{\n\"graphlint_baseline\": 1,\n<<<<<<< HEAD\n"}) {
    team.write("b.json", baseline);
    check_report(team.check("--write-baseline b.json"), 0, "1 in the baseline");
  }
}

TEST_CASE("a reader that has left costs neither the files nor the verdict") {
  const Checkout team;
  // Descriptor 4 is a pipe with no reader.
  const std::string closed = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; graphlint check -v ";
  for (const std::string options : {"--junit out >&4", "--json - --junit out >&4 2>&4"}) {
    const Outcome outcome = team.shell("rm -f out; " + closed + options);
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.err.empty());
    CHECK(contains(team.read("out"), "stale-address"));
  }
  expect(team.shell("rm out; graphlint check --sarif /dev/full --junit out"), 2, "cannot write /dev/full");
  CHECK(contains(team.read("out"), "stale-address"));
}

}  // namespace
}  // namespace graphlint::test
