#include <doctest/doctest.h>

#include <filesystem>

#include "tests/dump/dump_writer.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

std::string dump(const std::string& name) { return quoted(source_path("tests/dumps") / (name + ".dot")); }
std::string recording(const std::string& name) { return quoted(source_path("tests/traces") / (name + ".trace")); }

TEST_CASE("check takes a dump under any name, and says which rules could not run") {
  const Scratch scratch;
  const Outcome checked =
      scratch.shell("cp " + dump("missing_edge_bug_verbose") + " graph.txt && graphlint check graph.txt");
  CHECK(checked.exit_code == 1);
  CHECK(contains(checked.out, "error[missing-edge]"));
  CHECK(contains(checked.out, "these rules could not run"));
}

TEST_CASE("dot replaces its own pictures and nothing else") {
  const Scratch scratch;
  for (const std::string name : {"out.dot", "out.svg"}) {
    const std::string command = "graphlint dot " + name + " --from " + dump("nested_plain");
    CHECK(scratch.shell(command + " && " + command).exit_code == 0);
    CHECK(contains(scratch.read(name), "loop body"));
    scratch.write(name, "my notes");
    CHECK(scratch.shell(command).exit_code == 2);
    CHECK(scratch.read(name) == "my notes");
  }
  const Outcome slip = scratch.shell("cp " + dump("nested_plain") + " dump.dot && graphlint dot dump.dot");
  CHECK(slip.exit_code == 2);
  CHECK(contains(slip.err, "--from dump.dot"));
  CHECK(scratch.shell("cmp dump.dot " + dump("nested_plain")).exit_code == 0);
}

TEST_CASE("dot says what it cannot do") {
  const Scratch scratch;
  const std::string from = " --from " + dump("nested_plain");
  CHECK(contains(scratch.shell("graphlint dot out.pdf" + from).err, "end it in .dot, .svg or .png"));
  CHECK(contains(scratch.shell("graphlint dot absent/out.svg" + from).err, "cannot write absent/out.svg"));
  CHECK(contains(scratch.shell("graphlint dot out.dot" + from + " && graphlint check out.dot").err, "not a dump"));
  scratch.write("fonts.conf", "<fontconfig/>");
  CHECK(contains(scratch.shell("FONTCONFIG_FILE=$PWD/fonts.conf graphlint dot out.png" + from).err, "a font"));
  CHECK_FALSE(std::filesystem::exists(scratch / "out.png"));
}

TEST_CASE("SVG needs none of an installed Graphviz's plugins") {
  const Scratch scratch;
  CHECK(scratch.shell("GVBINDIR=$PWD graphlint dot out.svg --from " + dump("torch_backward")).exit_code == 0);
  CHECK(contains(scratch.read("out.svg"), "FillFunctor"));
}

TEST_CASE("diff exits 0 for equal graphs, 1 for different ones and 2 for a graph that is not there") {
  const Scratch scratch;
  const Outcome equal =
      scratch.shell("graphlint diff " + dump("captured_kinds_plain") + " " + dump("captured_kinds_verbose"));
  CHECK(equal.exit_code == 0);
  CHECK(equal.out == "no differences in 1 pair of graphs\n");
  const std::string pair = dump("missing_edge_bug_verbose") + " " + dump("missing_edge_ok_verbose");
  const Outcome different = scratch.shell("graphlint diff " + pair + ":1 --json - --dot out.svg");
  CHECK(different.exit_code == 1);
  CHECK(contains(different.err, "+ edge #0 memset -> #1 copy\n"));
  CHECK(contains(different.out, "\"can_update\": false"));
  CHECK(contains(scratch.read("out.svg"), "1 edge added"));
  CHECK(scratch.shell("graphlint diff " + pair + ":2").exit_code == 2);
}

TEST_CASE("two real runs of a Llama model are equal, and its batch sizes differ by what an update can change") {
  const Scratch scratch;
  const std::string run = recording("clean.llama_buckets.again");
  CHECK(scratch.shell("graphlint diff " + run + " " + recording("clean.llama_buckets.ok")).out ==
        "no differences in 4 pairs of graphs\n");
  const Outcome sizes = scratch.shell("graphlint diff " + run + ":1 " + run + ":2");
  CHECK(contains(sizes.out, "launch shape: <<<128, 64>>> -> <<<64, 64>>>"));
  CHECK(contains(sizes.out, "cudaGraphExecUpdate can take"));
}

TEST_CASE("diff explains an update that the driver rejected") {
  const std::string run = recording("cuda.update_rejected.bug");
  const Outcome diff = Scratch().shell("graphlint diff " + run + ":1 " + run + ":2");
  CHECK(diff.exit_code == 1);
  CHECK(contains(diff.out, "+ #1 add_one(int const*, int*), captured at update_rejected.cu:26"));
  CHECK(contains(diff.out, "the topology changed: the graph goes from 1 node to 2"));
}

TEST_CASE("pictures of real traces show the fault, or say how to pick another graph") {
  const Scratch scratch;
  const auto drawn = [&](const char* name) { return scratch.shell("graphlint dot - --from " + recording(name)); };
  CHECK(contains(drawn("torch.grads_set_to_none.bug").out, "freed at grads_set_to_none.py:"));
  CHECK(contains(drawn("torch.side_stream.bug").out, "ran at once, and is in no replay"));
  CHECK(contains(drawn("torch.item_in_capture.bug").out, "broke the capture at item_in_capture.py:"));
  const Outcome llama = drawn("clean.llama_buckets.again");
  CHECK(contains(llama.out, "the same kernels as"));
  CHECK(contains(llama.err, "Drew 1 of 4 graphs"));
}

TEST_CASE("a dump in UTF-16 is refused as one, in a folder too") {
  const Scratch scratch;
  for (const std::string encoding : {"UTF-16", "UTF-16LE", "UTF-16BE"}) {
    const Outcome outcome =
        scratch.shell("iconv -t " + encoding + " " + dump("nested_plain") + " >a.dot; graphlint check .");
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.err == "graphlint: ./a.dot is UTF-16; save it as UTF-8\n");
  }
}

TEST_CASE("--around shrinks a radius that cannot be laid out, and says so") {
  const Scratch scratch;
  DumpWriter dense;
  dense.tangle(60);
  scratch.write("dense.dot", dense.text());
  const Outcome drawn = scratch.shell("graphlint dot out.svg --around 30 --from dense.dot");
  CHECK(drawn.exit_code == 0);
  CHECK(drawn.err == "Drew a radius of 0, because 3 opens too much to lay out.\n");
  CHECK(contains(scratch.read("out.svg"), "#30 k30"));
  CHECK(contains(scratch.shell("graphlint dot - --around 30 --from dense.dot").out, "#58 k58"));
}

TEST_CASE("--full refuses to lay out thousands of unconnected nodes, and says what to do instead") {
  const Scratch scratch;
  DumpWriter wide;
  for (std::uint64_t node = 1; node <= 5000; ++node) wide.memset(node * 0x100);
  scratch.write("wide.dot", wide.text());
  expect(scratch.shell("graphlint dot out.svg --full --from wide.dot"), 2,
         "more boxes stand side by side than the limit of 2000 for a layout; draw less of the graph");
  CHECK_FALSE(std::filesystem::exists(scratch / "out.svg"));
  expect(scratch.shell("graphlint dot - --full --from wide.dot"), 0, "#4999 memset");
  expect(scratch.shell("graphlint dot out.svg --from wide.dot && cat out.svg"), 0, "memset");
}

TEST_CASE("a large PNG is scaled down in silence, and one that could not be read is refused") {
  const Scratch scratch;
  const auto draw_abreast = [&scratch](int count) {
    DumpWriter wide;
    for (const std::string& name : layers(count, count)) wide.kernel(name);
    scratch.write("wide.dot", wide.text());
    return scratch.shell("graphlint dot out.png --full --from wide.dot");
  };
  const Outcome refused = draw_abreast(1500);
  if (contains(refused.err, "not installed")) return;
  CHECK(refused.err.starts_with("graphlint: the picture is too large for a PNG; write .svg"));
  CHECK_FALSE(std::filesystem::exists(scratch / "out.png"));
  const Outcome scaled = draw_abreast(300);
  CHECK(scaled.exit_code == 0);
  CHECK(scaled.err.empty());
  const std::string width = scratch.read("out.png").substr(18, 2);
  CHECK(static_cast<unsigned char>(width[0]) * 256 + static_cast<unsigned char>(width[1]) ==
        doctest::Approx(32'000).epsilon(0.001));
}

TEST_CASE("pictures of a folder have the same bytes in every run") {
  const Scratch scratch;
  const std::string check = "graphlint check " + quoted(source_path("samples/traces"));
  scratch.shell(check + " --html 1.html --dot 1.svg; " + check + " --html 2.html --dot 2.svg");
  CHECK(scratch.shell("cmp 1.html 2.html && cmp 1.svg 2.svg").exit_code == 0);
}

TEST_CASE("a kernel's name is no command to a CI runner in any command's output") {
  const Scratch scratch;
  DumpWriter forged;
  forged.kernel("##[error]forged");
  scratch.write("a.dot", forged.text());
  const std::string diff = "diff a.dot " + dump("nested_plain");
  for (const std::string& command :
       std::vector<std::string>{diff, diff + " --json -", diff + " --dot -", "dot - --from a.dot",
                                "check a.dot --html -", "check '##[error]forged'"}) {
    const std::string output = scratch.shell("graphlint " + command + " 2>&1").out;
    CHECK_MESSAGE((contains(output, "forged") && !contains(output, "##[")), command);
  }
  scratch.shell("graphlint dot out.svg --from a.dot");
  CHECK(contains(scratch.read("out.svg"), "#0 ##[error]forged"));
}

TEST_CASE("a graph number that several files have is drawn from each, and refused where one graph is needed") {
  const Scratch scratch;
  scratch.shell("mkdir job; for rank in 0 1 2 3 4; do cp " + dump("nested_plain") + " job/$rank.dot; done");
  for (const std::string command : {"graphs job --graph ", "diff job/0.dot job:"}) {
    CAPTURE(command);
    const Outcome several = scratch.shell("graphlint " + command + "1");
    CHECK(several.exit_code == 2);
    CHECK(several.err == "graphlint: 5 files in job have a graph 1; name one of them\n");
    CHECK(scratch.shell("graphlint " + command + "2").err ==
          "graphlint: there is no graph 2 in job, which has 5 graphs\n");
  }
  const auto mentions_in = [&scratch](const std::string& input) {
    return std::stoi(scratch.shell("graphlint dot - --graph 1 --from " + input + " | grep -c 'graph 1'").out);
  };
  CHECK(mentions_in("job/0.dot") > 0);
  CHECK(mentions_in("job") == 5 * mentions_in("job/0.dot"));
  expect(scratch.shell("graphlint dot - --from job --graph 2"), 2, "there is no graph 2 in job");
  CHECK(scratch.shell("graphlint diff job/0.dot:1 job").exit_code == 2);
  CHECK(contains(scratch.shell("graphlint dot - --from job").err, "`graphlint dot --from FILE --graph N` picks one"));
}

}  // namespace
}  // namespace graphlint::test
