#include "trace/seal.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "trace/code_file.h"
#include "trace/file_header.h"
#include "trace/log_reader.h"

namespace graphlint::trace {
namespace {

namespace fs = std::filesystem;
using events::Address;
using events::FrameId;

// What the processes of one run have in common.
class Sources {
 public:
  explicit Sources(const Path& root) : root_(root.empty() ? root : fs::weakly_canonical(fs::absolute(root))) {}

  CodeFile& code(const events::CodeLoaded& loaded) {
    return files_.try_emplace({loaded.path, loaded.build_id}, loaded.path, loaded.build_id).first->second;
  }

  const std::string& stored_path(const std::string& file) {
    const auto [entry, is_new] = paths_.try_emplace(file, file);
    if (!is_new || !file.starts_with('/') || root_.empty() || root_ == "/") return entry->second;
    std::error_code ignored;
    for (const Path& form : {Path(file).lexically_normal(), fs::weakly_canonical(file, ignored)}) {
      const Path relative = form.lexically_relative(root_);
      if (!relative.empty() && *relative.begin() != "..") return entry->second = relative.string();
    }
    return entry->second;
  }

 private:
  Path root_;
  std::map<std::pair<std::string, std::string>, CodeFile> files_;
  std::unordered_map<std::string, std::string> paths_;
};

class ProcessSealer final : public RecordSink {
 public:
  ProcessSealer(Sources& sources, RecordSink& sink) : sources_(sources), sink_(sink) {}

  void record(std::uint8_t kind, events::Bytes payload) override {
    if (count_ == 0 && kind != events::ProcessStarted::kKind) throw DamagedTrace("its log names no process");
    count_ += kind != events::TestEntered::kKind ? 1 : 0;
    if (kind == events::CodeLoaded::kKind) return add(decoded<events::CodeLoaded>(payload));
    if (kind == events::FrameDefined::kKind)
      return python_frames_.push_back(define(decoded<events::FrameDefined>(payload)));
    if (kind == events::RawStackDefined::kKind) return add(decoded<events::RawStackDefined>(payload));
    sink_.record(kind, payload);
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  template <class Event>
  static Event decoded(events::Bytes payload) {
    Event event;
    decode(payload, event);
    return event;
  }

  void add(const events::CodeLoaded& loaded) {
    if (loaded.end <= loaded.begin) return;
    code_.erase(code_.upper_bound(loaded.begin), code_.upper_bound(loaded.end));
    resolved_.erase(resolved_.lower_bound(loaded.begin), resolved_.lower_bound(loaded.end));
    code_[loaded.end] = loaded;
  }

  void add(const events::RawStackDefined& raw) {
    events::StackDefined stack{.waiter = raw.waiter, .starter = raw.starter};
    for (const Address address : raw.return_addresses) {
      const std::vector<FrameId>& frames = resolve(address);
      stack.frames.insert(stack.frames.end(), frames.begin(), frames.end());
    }
    for (const FrameId frame : raw.python_frames) {
      const std::size_t index = static_cast<std::size_t>(frame) - 1;
      if (index >= python_frames_.size()) throw DamagedTrace("a stack has an undefined frame");
      stack.frames.push_back(python_frames_[index]);
    }
    sink_.write(stack);
  }

  const std::vector<FrameId>& resolve(Address return_address) {
    const auto [entry, is_new] = resolved_.try_emplace(return_address);
    const auto code = code_.upper_bound(return_address);
    if (!is_new || code == code_.end() || return_address < code->second.begin) return entry->second;
    // The return address may already belong to the next line; the byte before it is the call's.
    for (auto& frame : sources_.code(code->second).frames_at(return_address - 1 - code->second.bias)) {
      entry->second.push_back(define(std::move(frame)));
    }
    return entry->second;
  }

  FrameId define(events::FrameDefined frame) {
    frame.file = sources_.stored_path(frame.file);
    sink_.write(frame);
    return static_cast<FrameId>(++frame_count_);
  }

  Sources& sources_;
  RecordSink& sink_;
  std::map<Address, events::CodeLoaded> code_;  // by end address
  std::map<Address, std::vector<FrameId>> resolved_;
  std::vector<FrameId> python_frames_;
  std::uint32_t frame_count_ = 0;
  std::uint64_t count_ = 0;
};

class FirstRecords final : public RecordSink {
 public:
  void record(std::uint8_t kind, events::Bytes payload) override {
    if (kind == events::ProcessStarted::kKind) decode(payload, start.process);
    if (events::TestEntered entered; ++count_ == 2 && kind == events::TestEntered::kKind) {
      decode(payload, entered);
      start.test = entered.test;
    }
  }
  LogStart start;

 private:
  std::size_t count_ = 0;
};

auto order_of(const Path& log) {
  const events::ProcessStarted process = start_of_log(log).process;
  return std::tuple(process.rank.size(), process.rank, process.pid, log);
}

std::uint64_t size_on_disk(const Path& log) {
  std::error_code error;
  const std::uint64_t packed = fs::file_size(packed_path_of(log), error);
  return fs::file_size(log) + (error ? 0 : packed);
}

struct OpenLog {
  OpenLog(const Path& log, Sources& sources, RecordSink& sink) : reader(log), sealer(sources, sink) {
    InputFile file(log);
    header = read_header(file, log);
    // A log is empty if the disk was full, or the process was killed, just as it began.
    if (header && header->magic == events::Magic{}) header.reset();
    if (header && header->magic != events::kRawLogMagic) throw Error(log.string() + " is not a graphlint raw log");
  }

  [[nodiscard]] std::optional<std::uint64_t> missing_part() const {
    const bool has_parts = header && header->version >= events::kVersionWithParts;
    return has_parts && header->ending != events::ProcessEnded::How::kWriteFailed ? reader.missing_part()
                                                                                  : std::nullopt;
  }

  std::optional<events::FileHeader> header;
  LogReader reader;
  ProcessSealer sealer;
};

}  // namespace

LogStart start_of_log(const Path& log) {
  constexpr std::size_t kEnough = 8192;
  const std::string start = read_file(log, kEnough);
  FirstRecords first;
  if (start.size() <= sizeof(events::FileHeader)) return {};
  try {
    RecordSplitter(first).feed(events::Bytes(reinterpret_cast<const std::uint8_t*>(start.data()), start.size())
                                   .subspan(sizeof(events::FileHeader)));
  } catch (const DamagedTrace&) {
    return {};  // sealing will say what is wrong with it
  }
  return first.start;
}

std::vector<Path> raw_logs_in(const Path& directory) {
  std::vector<decltype(order_of({}))> keyed;
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().extension() == events::kRawLogExtension)
      keyed.push_back(order_of(entry.path()));
  }
  std::ranges::sort(keyed);
  std::vector<Path> logs;
  logs.reserve(keyed.size());
  for (const auto& key : keyed) logs.push_back(std::get<Path>(key));
  return logs;
}

struct Sealer::State {
  Sources sources;
  RecordSink& sink;
  std::unique_ptr<OpenLog> log{};
  std::uint32_t processes = 0;
};

Sealer::Sealer(const events::RunEnded& run, const Path& source_root, RecordSink& sink)
    : state_(std::make_unique<State>(State{Sources(source_root), sink})) {
  sink.write(run);
}

Sealer::~Sealer() = default;

void Sealer::begin_process(const Path& log) {
  state_->log = std::make_unique<OpenLog>(log, state_->sources, state_->sink);
  ++state_->processes;
}

std::uint64_t Sealer::seal_new_records(const std::function<void(std::uint64_t)>& on_progress) {
  OpenLog& log = *state_->log;
  const std::uint64_t before = log.sealer.count();
  if (log.header) log.reader.read_new_records(log.sealer, on_progress);
  return log.sealer.count() - before;
}

events::ProcessEnded Sealer::ending() const {
  const std::optional<events::FileHeader>& header = state_->log->header;
  if (!header) return {events::ProcessEnded::How::kWriteFailed};
  if (header->ending == events::ProcessEnded::How::kFinished && state_->log->missing_part()) return {};
  return {header->ending, header->was_asked_to_stop != 0 && header->died_otherwise == 0};
}

void Sealer::end_process(const events::ProcessEnded& ended) {
  const OpenLog& log = *state_->log;
  if (log.sealer.count() == 0) state_->sink.write(events::ProcessStarted{});
  if (const auto part = log.missing_part()) {
    state_->sink.write(events::BlindSpot{
        fmt::format("a log from its part {} on, which is missing or cut short; keep all files of its folder together",
                    *part),
        true});
  }
  state_->sink.write(ended);
}

void Sealer::finish() { state_->sink.write(events::TraceEnded{state_->processes}); }

bool seal(const std::vector<Path>& logs, const events::RunEnded& run, const ReadOptions& options, RecordSink& sink) {
  std::uint64_t total = 1, done = 0;
  for (const Path& log : logs) total += size_on_disk(log);
  bool is_whole = std::ranges::none_of(run.lost_processes, &events::LostProcess::used_cuda);
  Sealer sealer(run, options.source_root, sink);
  for (const Path& log : logs) {
    sealer.begin_process(log);
    sealer.seal_new_records([&](std::uint64_t bytes) {
      if (options.progress)
        options.progress(std::min(1.0, static_cast<double>(done + bytes) / static_cast<double>(total)));
    });
    done += size_on_disk(log);
    using How = events::ProcessEnded::How;
    const events::ProcessEnded ended = sealer.ending();
    is_whole &= ended.how == How::kFinished || (ended.how == How::kCutOff && ended.stopped_by_job);
    sealer.end_process(ended);
  }
  sealer.finish();
  return is_whole;
}

}  // namespace graphlint::trace
