// `graphlint events`.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>

#include "tests/support/files.h"
#include "trace/writer.h"

namespace graphlint::test {
namespace {

struct Listing : Scratch {
  Listing() { write("graphlint.trace", trace::read_file(source_path("samples/traces/stale_address.bug.trace"))); }

  void write_process(const std::function<void(trace::TraceWriter&)>& story) const {
    trace::TraceWriter writer(*this / "graphlint.trace");
    for (const char* rank : {"7", "8"}) {
      writer.write(events::ProcessStarted{.pid = 1, .rank = rank});
      story(writer);
      writer.write(events::ProcessEnded{events::ProcessEnded::How::kFinished});
    }
    writer.write(events::TraceEnded{2});
    writer.commit();
  }

  [[nodiscard]] Outcome list(const std::string& options = "") const { return shell("graphlint events " + options); }

  // Prints a Python expression for each JSON line, which it knows as `e`.
  [[nodiscard]] std::string query(const std::string& options, const std::string& expression) const {
    return list("--json " + options + " | python3 -c 'import json, sys\nfor e in map(json.loads, sys.stdin): print(" +
                expression + ")'")
        .out;
  }
};

TEST_CASE_FIXTURE(Listing, "a real trace is printed with its names, kernels and source lines") {
  const Outcome all = list();
  expect(all, 0, "1 run-ended how=exited status=");
  expect(all, 0, " p1 t1 released call=cudaFree@samples/stale_address.cu:43 kind=device address=0x");
  expect(all, 0, "operation={kind=kernel kernel=\"lookup(int const*, int const*, int*)\" grid={x=");
  CHECK(all.err.empty());
  CHECK(std::ranges::count(all.out, '\n') == std::ranges::count(query("", "e[\"index\"]"), '\n'));
  expect(list("--kind released --stacks"), 0, "\n    at main  samples/stale_address.cu:71\n");
  CHECK(query("--kind GraphLaunched", R"(e["kind"], e["fields"]["call"]["location"]["line"], e["fields"]["exec"][:2])")
            .starts_with("graph-launched 76 0x\n"));
  CHECK(query("--kind released --stacks", R"(e["fields"]["call"]["frames"][-1].keys())")
            .starts_with("dict_keys(['file', 'line', 'function', 'module'])"));
}

TEST_CASE_FIXTURE(Listing, "every declared event is printed with all of its fields") {
  std::string wanted;
  write_process([&wanted](trace::TraceWriter& writer) {
    wanted.clear();
    const auto write_one = [&]<class Event>(const Event& event) {
      if (Event::kKind == events::ProcessStarted::kKind || Event::kKind == events::ProcessEnded::kKind) return;
      writer.write(event);
      wanted += std::string(Event::kFieldNames) + "\n";
    };
    std::apply([&](const auto&... event) { (write_one(event), ...); }, events::AllEvents());
  });
  CHECK(contains(query("--process 2", R"(", ".join(e["fields"]))"), wanted));
  CHECK(list("--process 1 | cut -d ' ' -f 3 | sort -u").out == list("--list-kinds | grep -vx unknown | sort").out);
}

TEST_CASE_FIXTURE(Listing, "values keep their meaning, also those that this version has no name for") {
  write_process([](trace::TraceWriter& writer) {
    writer.write(events::Allocated{.kind = events::MemoryKind::kStreamOrdered, .address = UINT64_MAX, .size = 4096});
    writer.write(events::CallFailed{.role = events::CallRole{200},
                                    .result = events::Result::kCaptureUnjoined,
                                    .stream = events::StreamHandle::kLegacy});
    writer.record(250, std::array<std::uint8_t, 2>{1, 255});
  });
  expect(list(), 0, "allocated call=- kind=stream-ordered address=0xffffffffffffffff size=4096 pool=default ");
  expect(list(), 0, "role=200 result=capture-unjoined result_name=- stream=legacy event=- ");
  expect(list("--json"), 0, R"("address":"0xffffffffffffffff","size":4096,)");
  CHECK(list("--rank 8 --kind unknown").out == "9 p2 unknown number=250 payload=01ff\n");
  CHECK(query("--kind allocated,call-failed --process 1", R"(e["rank"], e["kind"])") == "7 allocated\n7 call-failed\n");
  expect(list("--process 3"), 2, "there is no process 3 in graphlint.trace");
  expect(list("--kind alocated"), 2, "did you mean 'allocated'?");
}

TEST_CASE_FIXTURE(Listing, "users' text stays text") {
  write_process([](trace::TraceWriter& writer) { writer.write(events::Named{.name = "a\"\n\x1b[2J##[error]\xff"}); });
  CHECK(list("--kind named --process 1").out ==
        R"(2 p1 named buffer=0x0 graph=0x0 name="a\"\u000a\u001b[2J##\u005berror]�")"
        "\n");
  expect(list("--json"), 0, R"("name":"a\"\n\u001b[2J##\u005berror]\ufffd")");
}

TEST_CASE_FIXTURE(Listing, "a long trace ends quietly with its reader, and loudly on a full disk") {
  write_process([](trace::TraceWriter& writer) {
    for (int count = 0; count < 50'000; ++count) writer.write(events::GraphLaunched{});
  });
  const Outcome outcome = shell("{ graphlint events; echo $? >&2; } | head -1");
  CHECK(outcome.out.starts_with("1 p1 process-started pid=1 "));
  CHECK(outcome.err == "0\n");
  expect(list(">/dev/full"), 2, "cannot write to standard output: No space left");
}

TEST_CASE_FIXTURE(Listing, "a cut-off trace is said to be one, and other input is refused") {
  const Outcome cut = shell("head -c -200 graphlint.trace >cut.trace; graphlint events cut.trace");
  expect(cut, 0, "process-started");
  CHECK(contains(cut.err, "cut.trace is incomplete: the file was cut off after "));
  expect(list(quoted(source_path("tests/dumps/nested_plain.dot"))), 2, "is a DOT file, which holds no events");
  expect(list(quoted(source_path("README.md"))), 2, "is not a graphlint trace");
  expect(list("."), 2, "holds 2 inputs");
}

TEST_CASE_FIXTURE(Listing, "raw logs are printed as the trace that they would make") {
  const Path program = built_path("tests/recorder/fake_program");
  if (!std::filesystem::exists(program)) return;  // a build without the recorder
  shell("GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + quoted(built_path("lib/graphlint/libgraphlint_recorder.so")) + " " +
        quoted(program) + " kill");
  for (const char* input : {"raw", "raw/*.log"}) {
    expect(list(input), 0, "program_processes.cpp:");
    expect(list(input), 0, "the log of 1 process stops early");
  }
}

}  // namespace
}  // namespace graphlint::test
