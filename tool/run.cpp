#include <fmt/core.h>

#include <memory>
#include <optional>

#include "analyzers/check_trace.h"
#include "report/wording.h"
#include "tool/commands.h"
#include "tool/inputs.h"
#include "tool/option_values.h"
#include "tool/outdated_mark.h"
#include "tool/output_pattern.h"
#include "tool/progress.h"
#include "tool/reports.h"
#include "tool/run_preload.h"
#include "tool/run_program.h"
#include "tool/run_sanitizer.h"
#include "tool/say.h"
#include "trace/events/raw_log.h"
#include "trace/log_parts.h"
#include "trace/lost_processes.h"
#include "trace/reader.h"
#include "trace/writer.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using How = events::RunEnded::How;
using trace::Path;

bool has_failed(const events::RunEnded& run) {
  return run.how != How::kInterrupted && (run.how != How::kExited || run.status != 0);
}

// A slip such as `-o train.py` must not cost the user a file.
void require_replaceable(const Path& trace) {
  std::error_code ignored;
  if (trace == "-" || (fs::exists(trace, ignored) && !fs::is_regular_file(trace, ignored))) {
    throw Error(fmt::format("cannot write {}: a trace needs a regular file", trace.string()));
  }
  trace::require_writable(trace);
  if (fs::exists(trace) && fs::file_size(trace) != 0 && !trace::is_recording(trace)) {
    throw Error(fmt::format("{} exists and is not a graphlint trace; name another file with -o", trace.string()));
  }
}

struct SealedTrace {
  trace::InputFile file;  // still this run's when another run has taken its name
  bool is_whole;          // every process's log is
};

struct Recording {
  Path raw_directory;
  std::vector<Path> logs;
  events::RunEnded run;

  // Straight from the raw logs, for when there is no trace to read.
  [[nodiscard]] analyzers::Analysis analyze(const Settings& settings) const {
    analyzers::Checker checker(settings.analysis_options());
    trace::seal(logs, run, {settings.source_root()}, checker);
    return checker.finish();
  }

  [[nodiscard]] SealedTrace seal_into(const Path& trace, const Settings& settings) const {
    Progress progress("sealing");
    trace::TraceWriter writer(trace);
    const bool is_whole =
        trace::seal(logs, run, {settings.source_root(), [&progress](double done) { progress.show(done); }}, writer);
    SealedTrace sealed{writer.open_for_reading(), is_whole};
    writer.commit();
    remove_outdated_mark(trace);
    return sealed;
  }
};

struct RunCommand {
  std::vector<std::string> program;
  std::string output = kDefaultTrace;
  bool no_check = false;
  std::uint32_t timeout_seconds = 0;
  RecorderSettings recorder;
  Settings settings;
  Reports reports;

  ExitCode run(const std::vector<const Option*>& given) {
    if (!settings.reference().empty()) recorder.probes.insert("values");
    if (recorder.probe_launches.first != 0 && !recorder.probes.contains("values") &&
        !recorder.probes.contains("footprints"))
      throw Error("--probe-launches chooses which launches are read, so it needs --probe values or footprints");
    if (constexpr std::size_t kLongest = 200; recorder.step.size() > kLongest)
      throw Error("--step takes a name of at most 200 bytes");
    const Path trace = expand_output_pattern(output);
    if (std::error_code ignored; fs::equivalent(trace, settings.reference(), ignored))
      throw Error(
          fmt::format("this run would replace its own reference, {}; name another file with -o", trace.string()));
    require_replaceable(trace);
    mark_outdated(trace);  // first, since anything from here on may fail, or be killed
    settings.load();
    const Path executable = find_program(program.front());
    if (recorder.probes.contains("footprints")) recorder.sanitizer_library = find_sanitizer_library(executable);
    OutputFiles files;
    files.claim("--output", trace);
    reports.prepare(std::move(files));

    const Recording recording = record(executable, trace);
    if (recording.logs.empty()) return finish_without_cuda(recording, trace);
    std::optional<SealedTrace> sealed;
    try {
      sealed = recording.seal_into(trace, settings);
    } catch (const Error& error) {
      if (!no_check) reports.publish(recording.analyze(settings), settings, stderr);
      throw Error(fmt::format("{}; the recording is kept in {}, which graphlint check reads", error.what(),
                              recording.raw_directory.string()));
    }
    fs::remove_all(recording.raw_directory);
    if (!no_check)
      return reports.publish(analyze_open_trace(sealed->file, settings, reports.graphs_to_keep()), settings, stderr);

    if (const std::vector<std::string> ignored = Reports::options_among(given); !ignored.empty())
      say(fmt::format("warning: --no-check ignores {}; use graphlint check for that", report::join(ignored, ", ")));
    const bool is_cut_short =
        has_failed(recording.run) || (!sealed->is_whole && recording.run.how != How::kInterrupted);
    say(fmt::format("recorded {}{}", trace.string(),
                    has_failed(recording.run) ? ", but the program failed"
                    : is_cut_short            ? ", but the recording is incomplete"
                                              : ""));
    return is_cut_short ? ExitCode::kIncomplete : ExitCode::kSuccess;
  }

  [[nodiscard]] Recording record(const Path& executable, const Path& trace) const {
    const Preload preload;
    Recording recording{.raw_directory = make_private_directory(trace.string() + ".raw-")};
    trace::LogPacker packer(recording.raw_directory);
    try {
      recording.run = run_job({executable, program, preload.environment(recording.raw_directory, recorder),
                               timeout_seconds != 0 ? std::optional(timeout_seconds) : std::nullopt,
                               [&packer] { return packer.pack_some(); }});
    } catch (const Error&) {
      fs::remove_all(recording.raw_directory);
      throw;
    }
    recording.logs = trace::raw_logs_in(recording.raw_directory);
    recording.run.lost_processes = trace::lost_processes_in(recording.raw_directory);
    recording.run.recorder_loaded = !fs::is_empty(recording.raw_directory);
    if (!recording.run.recorder_loaded) recording.run.why_not_loaded = why_not_preloadable(executable);
    return recording;
  }

  // A run that failed before it reached CUDA has nothing that is worth a previous trace.
  ExitCode finish_without_cuda(const Recording& recording, const Path& trace) {
    fs::remove_all(recording.raw_directory);
    if ((has_failed(recording.run) || !recording.run.recorder_loaded) && fs::exists(trace)) {
      mark_outdated(trace);  // another run may have replaced it meanwhile
      say(fmt::format("nothing was recorded, so {} is left as it was, and marked as an earlier run's", trace.string()));
    } else {
      std::ignore = recording.seal_into(trace, settings);
    }
    return reports.publish(recording.analyze(settings), settings, stderr);
  }
};

}  // namespace

Command make_run_command() {
  const auto run = std::make_shared<RunCommand>();
  Command command{
      .name = "run",
      .summary = "Record a program, then check its trace",
      .examples = {"-- ./app --its-arguments",
                   "--timeout 10m --baseline baseline.json --sarif out.sarif -- python serve.py",
                   "--probe progress --timeout 5m -- python serve.py", "--step Trainer.step -- python train.py",
                   "--no-check -o 'traces/%q{RANK}.trace' -- python train.py"},
      .exit_codes = kGateExitCodes,
      .arguments = {{"PROGRAM", "The program and its arguments", add_text(run->program),
                     Argument::Count::kCommandLine}},
      .options =
          {{"--output", "TRACE", "The trace to write; %p, %h and %q{VAR} are expanded (default: graphlint.trace)",
            set_text(run->output), 'o'},
           {"--no-check", "", "Only record", set_flag(run->no_check)},
           {"--timeout", "TIME", "Kill the job after this long, such as 90 or 10m, and show each process's last launch",
            set_seconds(run->timeout_seconds)},
           {"--max-log-size", "SIZE", "Stop recording a process when its log takes this much disk (default: 16GiB)",
            set_bytes(run->recorder.size_cap)},
           {"--operators", "WHEN",
            "Record a framework's operators: auto (where a rule can need them), all or none (default: auto)",
            set_choice(run->recorder.operators, "choice", {"auto", "all", "none"})},
           {"--step", "NAME", "List what stands in the way of capturing this Python function or NVTX range",
            set_text(run->recorder.step)},
           {.name = "--probe",
            .value_name = "LIST",
            .help = "Look inside the graphs' launches: progress, values, footprints",
            .set = add_choices(run->recorder.probes, "probe", {events::kProbeNames.begin(), events::kProbeNames.end()}),
            .repeats = true},
           {"--probe-launches", "FIRST-LAST",
            "Keep fingerprints and footprints of these launches of each graph, counted from 1",
            set_range(run->recorder.probe_launches)}},
      .run = [run](const std::vector<const Option*>& given) { return run->run(given); }};
  run->settings.add_reference_option(command);
  run->reports.add_options(command);
  run->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
