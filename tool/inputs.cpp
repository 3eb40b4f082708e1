#include "tool/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

#include "analyzers/check_trace.h"
#include "analyzers/describe.h"
#include "dot/picture_file.h"
#include "dump/dump.h"
#include "tool/commands.h"
#include "tool/progress.h"
#include "trace/error.h"
#include "trace/events/raw_log.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using analyzers::Analysis;
using trace::Path;

bool is_sealed_trace(const Path& path) {
  const std::string_view magic(events::kTraceMagic.data(), events::kTraceMagic.size());
  return fs::is_regular_file(path) && trace::read_file(path, magic.size()) == magic;
}

Analysis analyze_input(const Path& path, const trace::ReadOptions& read_options,
                       const analyzers::AnalysisOptions& options) {
  if (!dump::is_dump(path)) return analyzers::check_trace(path, read_options, options);
  if (dot::is_picture(path))
    throw Error(fmt::format("{} is a picture that graphlint drew, not a dump; give the input that it was drawn from",
                            path.string()));
  return dump::check_dump(path);
}

analyzers::AnalysisOptions options_for(const Settings& settings, KeepGraphs keep) {
  analyzers::AnalysisOptions options = settings.analysis_options();
  options.keep_graphs = keep;
  return options;
}

class SharedProgress {
 public:
  explicit SharedProgress(std::size_t inputs) : fractions_(inputs) {}

  void advance(std::size_t input, double fraction) {
    const std::scoped_lock lock(mutex_);
    sum_ += fraction - std::exchange(fractions_[input], fraction);
    progress_.show(sum_ / static_cast<double>(fractions_.size()));
  }

 private:
  std::mutex mutex_;
  std::vector<double> fractions_;
  double sum_ = 0;
  Progress progress_{"checking"};
};

void run_in_parallel(std::vector<std::packaged_task<Analysis()>>& tasks) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < tasks.size(); index = next++) tasks[index]();
  };
  constexpr std::size_t kMostThreads = 16;  // each holds a model in memory
  const auto threads = std::min<std::size_t>({tasks.size(), std::thread::hardware_concurrency(), kMostThreads});
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < threads) helpers.emplace_back(work);
  work();
}

}  // namespace

Analysis analyze_inputs(const InputList& list, const Settings& settings, KeepGraphs keep) {
  const std::vector<Path>& inputs = list.inputs;
  const analyzers::AnalysisOptions options = options_for(settings, keep);
  unsetenv("DEBUGINFOD_URLS");  // sealing would do it, while other threads read the environment

  SharedProgress progress(inputs.size());
  analyzers::MergedAnalysis merged(keep);
  // Merging drops what the ranks of a job have in common, so only a few wait for it at a time.
  constexpr std::size_t kBatch = 64;
  for (std::size_t first = 0; first < inputs.size(); first += kBatch) {
    std::vector<std::packaged_task<Analysis()>> parallel_tasks;
    std::vector<std::future<Analysis>> results;
    for (std::size_t index = first; index < std::min(first + kBatch, inputs.size()); ++index) {
      const auto analyze = [&, index] {
        const auto advance = [&progress, index](double fraction) { progress.advance(index, fraction); };
        return analyze_input(inputs[index], {settings.source_root(), advance}, options);
      };
      // Only sealed traces are read without libraries that keep global state. The rest wait their turn below.
      results.push_back(is_sealed_trace(inputs[index]) ? parallel_tasks.emplace_back(analyze).get_future()
                                                       : std::async(std::launch::deferred, analyze));
    }
    run_in_parallel(parallel_tasks);
    for (std::future<Analysis>& result : results) merged.add(result.get());
  }
  merged.add({.blind_spots = {list.skipped.begin(), list.skipped.end()}});
  return merged.take();
}

Analysis analyze_open_trace(trace::InputFile& file, const Settings& settings, KeepGraphs keep) {
  Progress progress("checking");
  analyzers::Checker checker(options_for(settings, keep));
  trace::read_trace(file, {settings.source_root(), [&progress](double done) { progress.show(done); }}, checker);
  Analysis analysis = checker.finish();
  for (analyzers::Finding& finding : analysis.findings) finding.input = file.path().string();
  return analysis;
}

Analysis read_graphs(const std::string& input, const Settings& settings) {
  const InputList list =
      list_inputs(input.empty() ? std::vector<Path>() : std::vector<Path>{input}, settings.sources());
  warn_about(list);
  return analyze_inputs(list, settings, KeepGraphs::kYes);
}

std::vector<const analyzers::GraphRecord*> graphs_numbered(std::uint32_t number, const Analysis& analysis,
                                                           const std::string& input) {
  std::vector<const analyzers::GraphRecord*> found;
  for (const analyzers::GraphRecord& record : analysis.graphs) {
    if (record.graph->info->number == number) found.push_back(&record);
  }
  if (!found.empty()) return found;
  throw Error(fmt::format("there is no graph {} in {}, which has {}", number, input.empty() ? kDefaultTrace : input,
                          analyzers::count_of(analysis.graphs.size(), "graph")));
}

const analyzers::GraphRecord& graph_numbered(std::uint32_t number, const Analysis& analysis, const std::string& input) {
  const auto found = graphs_numbered(number, analysis, input);
  if (found.size() == 1) return *found.front();
  throw Error(fmt::format("{} files in {} have a graph {}; name one of them", found.size(), input, number));
}

}  // namespace graphlint::tool
