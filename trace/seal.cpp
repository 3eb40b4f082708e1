#include "trace/seal.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "trace/code_file.h"
#include "trace/file_header.h"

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
    if (!std::exchange(has_records_, true) && kind != events::ProcessStarted::kKind)
      throw DamagedTrace("its log names no process");
    if (kind == events::CodeLoaded::kKind) return add(decoded<events::CodeLoaded>(payload));
    if (kind == events::FrameDefined::kKind)
      return python_frames_.push_back(define(decoded<events::FrameDefined>(payload)));
    if (kind == events::RawStackDefined::kKind) return add(decoded<events::RawStackDefined>(payload));
    sink_.record(kind, payload);
  }

  [[nodiscard]] bool has_records() const { return has_records_; }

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
  bool has_records_ = false;
};

class FirstRecord final : public RecordSink {
 public:
  void record(std::uint8_t kind, events::Bytes payload) override {
    if (kind == events::ProcessStarted::kKind) decode(payload, process);
  }
  events::ProcessStarted process;
};

auto order_of(const Path& log) {
  constexpr std::size_t kEnough = 1024;
  const std::string start = read_file(log, kEnough);
  FirstRecord first;
  if (start.size() > sizeof(events::FileHeader)) {
    try {
      RecordSplitter(first).feed(events::Bytes(reinterpret_cast<const std::uint8_t*>(start.data()), start.size())
                                     .subspan(sizeof(events::FileHeader)));
    } catch (const DamagedTrace&) {
      first.process = {};  // sealing will say what is wrong with it
    }
  }
  return std::tuple(first.process.rank.size(), first.process.rank, first.process.pid, log);
}

}  // namespace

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

bool seal(const std::vector<Path>& logs, const events::RunEnded& run, const ReadOptions& options, RecordSink& sink) {
  const double total = std::accumulate(logs.begin(), logs.end(), 1.0, [](double sum, const Path& log) {
    return sum + static_cast<double>(fs::file_size(log));
  });
  double done = 0;
  bool is_whole = std::ranges::none_of(run.lost_processes, &events::LostProcess::used_cuda);
  Sources sources(options.source_root);
  std::vector<std::uint8_t> buffer(1 << 18);
  sink.write(run);
  for (const Path& log : logs) {
    InputFile file(log);
    const auto header = read_header(file, log);
    // A log is empty if the disk was full, or the process was killed, just as it began.
    const bool is_begun = header && header->magic != events::Magic{};
    if (is_begun && header->magic != events::kRawLogMagic) throw Error(log.string() + " is not a graphlint raw log");
    ProcessSealer sealer(sources, sink);
    RecordSplitter splitter(sealer);
    for (events::Bytes chunk; is_begun && !(chunk = file.read(buffer)).empty() && splitter.feed(chunk);) {
      if (options.progress) options.progress((done += static_cast<double>(chunk.size())) / total);
    }
    if (!sealer.has_records()) sink.write(events::ProcessStarted{});
    using How = events::ProcessEnded::How;
    const events::ProcessEnded ended{is_begun ? header->ending : How::kWriteFailed,
                                     is_begun && header->was_asked_to_stop != 0 && header->died_otherwise == 0};
    is_whole &= ended.how == How::kFinished || (ended.how == How::kCutOff && ended.stopped_by_job);
    sink.write(ended);
  }
  sink.write(events::TraceEnded{static_cast<std::uint32_t>(logs.size())});
  return is_whole;
}

}  // namespace graphlint::trace
