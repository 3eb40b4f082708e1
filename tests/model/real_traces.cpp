// Traces recorded on a GPU, held to what their programs' own headers expect.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "analyzers/check_trace.h"
#include "analyzers/compare/reference.h"
#include "report/policy.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

namespace fs = std::filesystem;
using analyzers::Analysis;
using analyzers::Level;

// With the ignore comments that the programs have, and against the trace's reference if it has one.
Analysis check(const Path& trace) {
  analyzers::AnalysisOptions options{.keep_graphs = analyzers::KeepGraphs::kYes};
  if (const Path reference = source_path(trace).replace_extension("eager.trace"); fs::exists(reference))
    options.extra_rule = analyzers::compare_with(reference, {}, {});
  Analysis analysis = analyzers::check_trace(source_path(trace), {}, options);
  const report::Sources sources(source_path(""));
  report::Report report{std::move(analysis), {}, sources};
  apply_policy({}, report);
  prepare_for_display(report);
  return std::move(report.analysis);
}
Analysis check_named(const std::string& name) { return check("tests/traces/" + name + ".trace"); }

std::string findings_of(const Analysis& analysis, Level lowest = Level::kWarning) {
  std::string all;
  for (const analyzers::Finding& finding : analysis.findings) {
    const model::Frame* place = finding.call.location();
    if (finding.level >= lowest)
      all += std::string(finding.rule->id) + " " + Path(place->file).filename().string() + ":" +
             std::to_string(place->line) + ";";
  }
  return all;
}

// Empty if the program's header has no such line.
std::string header_of(const Path& program, const std::string& key) {
  const std::string text = trace::read_file(source_path(program));
  const std::size_t at = text.find(" " + key + ": ");
  return at == std::string::npos ? "" : text.substr(at + key.size() + 3, text.find('\n', at) - at - key.size() - 3);
}

// One finding for each marked line.
std::vector<std::string> at_marks(const std::string& rule, const Path& program, const std::string& mark = " cause") {
  std::istringstream lines(trace::read_file(source_path(program)));
  std::vector<std::string> findings;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.ends_with("//" + mark) || line.ends_with("#" + mark))
      findings.push_back(rule + " " + program.filename().string() + ":" + std::to_string(number) + ";");
  }
  return findings;
}

// At the last of the marked lines.
std::string expected(const std::string& rule, const Path& program, const std::string& mark = " cause") {
  return at_marks(rule, program, mark).back();
}

// As the scorer has it: one finding at any marked line, or with `causes: all` one at each.
void check_findings(const Path& program, const Analysis& faulty) {
  const std::string found = findings_of(faulty);
  CAPTURE(found);
  std::istringstream rules(header_of(program, "expect"));
  std::size_t allowed = 0;
  for (std::string rule; rules >> rule;) {
    for (const std::string& finding : at_marks(rule, program)) allowed += contains(found, finding) ? 1 : 0;
  }
  CHECK(allowed == (header_of(program, "causes") == "all" ? at_marks("", program).size() : 1));
  CHECK(allowed == static_cast<std::size_t>(std::ranges::count(found, ';')));
}

// Those of the words, which "; " separates, that no finding has.
std::string unsaid(const std::string& list, const Analysis& analysis) {
  std::string said, missing;
  for (const analyzers::Finding& finding : analysis.findings) {
    said += finding.message + finding.label + finding.help;
    for (const analyzers::Detail& detail : finding.details) said += detail.text;
  }
  std::istringstream all(list);
  for (std::string words; std::getline(all >> std::ws, words, ';');) missing += contains(said, words) ? "" : words;
  return missing;
}

// Too large to keep, or tested by itself.
const std::set<std::string> kWithoutTraces{"long_training", "masks_and_scaler", "padded_generation",
                                           "torchrun_two_ranks"};

int check_programs(const Path& folder, const std::string& trace_prefix) {
  int count = 0;
  for (const auto& entry : fs::directory_iterator(source_path(folder))) {
    const Path program = folder / entry.path().filename();
    const std::string name = program.stem();
    if ((program.extension() != ".cu" && program.extension() != ".py") || name == "case" ||
        kWithoutTraces.contains(name))
      continue;
    CAPTURE(name);
    ++count;
    const Analysis repaired = check(trace_prefix + name + ".ok.trace");
    CHECK(findings_of(repaired).empty());
    CHECK((totals_of(repaired).graphs > 0 || contains(header_of(program, "flags"), "--step")));
    CHECK(repaired.processes.at(0).compared.has_value() == (header_of(program, "needs") == "reference"));
    CHECK(totals_of(repaired).gaps.empty());
    if (!header_of(program, "expect").empty()) {
      const Analysis faulty = check(trace_prefix + name + ".bug.trace");
      check_findings(program, faulty);
      CHECK(unsaid(header_of(program, "says"), faulty) == "");
    } else if (const std::string note = header_of(program, "note"); !note.empty()) {
      CHECK(findings_of(check(trace_prefix + name + ".bug.trace"), Level::kNote) == expected(note, program));
      CHECK(repaired.findings.empty());
    }
  }
  return count;
}

}  // namespace

TEST_CASE("a race that edits bring about counts once for each launch that has it") {
  CHECK(check_named("cuda.rotated_outputs.bug").findings.at(0).occurrences == 3);
}

TEST_CASE("every case gives its one finding at its marked line, and its twin none") {
  CHECK(check_programs("tests/cases/cuda", "tests/traces/cuda.") >= 62);
  CHECK(check_programs("tests/cases/torch", "tests/traces/torch.") >= 31);
  CHECK(check_programs("tests/cases/clean", "tests/traces/clean.") >= 48);
  CHECK(check_programs("tests/cases/trust", "tests/traces/trust.") >= 35);
  CHECK(check_programs("tests/cases/operands", "tests/traces/operands.") >= 15);
  CHECK(check_programs("tests/cases/inside", "tests/traces/inside.") >= 16);
  CHECK(check_programs("tests/cases/nan", "tests/traces/nan.") >= 9);
  CHECK(check_programs("tests/cases/replay", "tests/traces/replay.") >= 60);
  CHECK(check_programs("tests/cases/footprints", "tests/traces/footprints.") >= 23);
  CHECK(check_programs("tests/cases/steps", "tests/traces/steps.") >= 11);
  CHECK(check_programs("samples", "samples/traces/") >= 25);
}

TEST_CASE("a fault in a PyTorch graph is certain beside the generator's seeding, and no reader counts as a writer") {
  const Analysis analysis = check_named("inside.faulting_layer.bug");
  CHECK(analysis.findings.at(0).level == Level::kError);
  CHECK(unsaid("`indices: int64[4]`; last written by aten::fill_", analysis) == "");
  CHECK(unsaid("written by vectorized_gather_kernel", analysis) != "");
}

TEST_CASE("neither an expanded index into padding nor attention's unwritten seed is left out of a comparison") {
  for (const std::string name : {"padded_prefill", "attention_backends"})
    CHECK(totals_of(check_named("replay." + name + ".ok")).blind_spots.empty());
}

TEST_CASE("each piece of a compiled function is charged for its own input, although the two share an address") {
  const Analysis analysis = check_named("operands.compiled_eigh.ok");
  const auto copied_in = [&analysis](std::size_t index) {
    const analyzers::Upkeep& upkeep = analysis.graphs.at(index).upkeep;
    std::uint64_t bytes = 0;
    for (const auto& [key, item] : upkeep.items)
      bytes += item.kind == analyzers::Upkeep::Kind::kCopiedIn ? item.amount : 0;
    return bytes / upkeep.launches;
  };
  CHECK(copied_in(1) == 32 * 32 * sizeof(float));
  CHECK(copied_in(2) == 32 * sizeof(float));
}

TEST_CASE("measured work that shares a buffer and no bytes leaves no note, and unseen accesses are counted") {
  for (const std::string name :
       {"planned_reuse", "rounded_up_shards", "interleaved_channels", "shared_histogram", "overlap_schedule"})
    CHECK(findings_of(check_named("footprints." + name + ".ok"), Level::kNote) == "");
  const model::ProcessFacts::Measured measured =
      check_named("footprints.libraries_and_tables.ok").processes.at(0).measured;
  CHECK(measured.launches == 16);
  CHECK(measured.with_unseen_accesses == 2 * 16);
}

TEST_CASE("a program built with CUDA 12 is checked like any other") {
  CHECK(findings_of(check_named("gpu.cuda12.bug")) ==
        expected("update-not-applied", "tests/cases/cuda/build_cuda12.cu"));
  CHECK(findings_of(check_named("gpu.cuda12.ok")).empty());
}

TEST_CASE("each fault of the libtorch sample is found") {
  for (const auto& [variant, rule] : {std::pair<std::string, std::string>{"cpu-result", "host-pointer-in-kernel"},
                                      {"default-stream-copy", "escaped-work"},
                                      {"dropped-tensor", "stale-address"}}) {
    CHECK(findings_of(check_named("libtorch." + variant)) ==
          expected(rule, "samples/libtorch/embedded_model.cpp", " cause: " + variant));
  }
  const Analysis repaired = check_named("libtorch.ok"), rebound = check_named("libtorch.rebound-output");
  CHECK(repaired.findings.empty());
  for (const analyzers::Totals totals = totals_of(repaired); const std::string& spot : totals.blind_spots)
    CHECK(contains(spot, "this trace's recorder did not watch"));
  const auto count = [](const Analysis& analysis, bool analyzers::GraphBuffer::*mark) {
    return std::ranges::count(analysis.graphs.back().memory.buffers, true, mark);
  };
  CHECK(count(rebound, &analyzers::GraphBuffer::never_read) > count(repaired, &analyzers::GraphBuffer::never_read));
  CHECK(count(rebound, &analyzers::GraphBuffer::never_refreshed) >
        count(repaired, &analyzers::GraphBuffer::never_refreshed));
}

TEST_CASE("a transformers step names its token, its position and its growing cache, and is quiet once repaired") {
  const Analysis growing = check_named("gpu.hf_dynamic"), library = check_named("gpu.hf_generate");
  CHECK(growing.findings.size() == 1);
  CHECK(unsaid("in model.embed_tokens is another buffer; gets 9 as `other`, and then 10; cache_utils.py", growing) ==
        "");
  CHECK(library.findings.size() == 1);
  CHECK(unsaid("in model.embed_tokens is another buffer; in model.rotary_emb; cache_utils.py", library) == "");
  CHECK(check_named("gpu.hf_static").findings.empty());
  CHECK(check_named("gpu.hf_captured").findings.empty());
}

TEST_CASE("the pool's figures agree with torch.cuda.memory_snapshot()") {
  const auto pool = check_named("gpu.llama_snapshot").graphs.at(0).memory.pools.at(0);
  CHECK(trace::read_file(source_path("tests/traces/gpu.llama_snapshot.json")) ==
        "{\"reserved_bytes\": " + std::to_string(pool.reserved_bytes) +
            ", \"live_bytes\": " + std::to_string(pool.live_bytes) + "}\n");
}

TEST_CASE("graphs and launches are counted, and what was not seen is named") {
  const analyzers::Totals llama = totals_of(check_named("clean.llama_buckets.ok")),
                          jax = totals_of(check_named("clean.jax_command_buffers.ok"));
  CHECK(llama.graphs == 4);
  CHECK(llama.launches == 30);
  CHECK(llama.blind_spots.empty());
  CHECK(jax.launches > 0);
  CHECK(contains(*jax.blind_spots.begin(), "XLA's arena"));
}

TEST_CASE("a rank's bug names the rank, and a worker killed in mid-capture only makes the recording incomplete") {
  CHECK(check_named("gpu.torchrun").findings.at(0).processes == std::vector{model::ProcessName::of("1", 0)});
  const Analysis killed = check_named("gpu.killed_worker");
  CHECK(killed.findings.empty());
  CHECK(totals_of(killed).gaps.size() == 1);
}

TEST_CASE("NVTX ranges name graphs and nodes") {
  const Analysis analysis = check_named("clean.nvtx_names.ok");
  CHECK(analysis.graphs.at(0).graph->info->name == "decode");
  CHECK(*analysis.graphs.at(0).graph->nodes.at(1).action->scope->range == "decode/head");
}

TEST_CASE("help speaks the framework's language, and every place is the user's") {
  const auto help_of = [](const std::string& name) {
    return check_named("torch." + name + ".bug").findings.at(0).help;
  };
  CHECK(contains(help_of("rebound_input"), "copy_"));
  CHECK(contains(help_of("grown_cache"), "at its largest size"));
  CHECK(contains(help_of("item_in_capture"), "torch.where"));
  CHECK(contains(check_named("trust.released_in_flight.bug").findings.at(0).help, "record_stream"));
  CHECK(contains(check_named("trust.cupy_temporaries.bug").findings.at(0).help, "using_allocator"));
  CHECK(contains(help_of("consumed_activations"), "retain_graph=True"));
  CHECK(contains(help_of("donated_buffers"), "donated_buffer = False"));
  CHECK(contains(help_of("backward_only"), "forward pass"));
  const Analysis cupy = check_named("torch.cupy_temporary.bug");
  for (const analyzers::LifeEvent& event : cupy.findings.at(0).life)
    CHECK(event.call.location()->file.ends_with("cupy_temporary.py"));
}

}  // namespace graphlint::test
