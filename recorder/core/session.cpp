#include "recorder/core/session.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <unordered_map>

#include "recorder/core/raw_folder.h"
#include "recorder/core/running_test.h"
#include "recorder/core/variables.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/core/wanted_step.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

enum class Phase { kUnconfigured, kOff, kWaiting, kRecording };

constexpr std::uint64_t kDefaultSizeCap = std::uint64_t{16} << 30;

struct Log {
  events::RawLogWriter writer;
  events::Encoder encoder;
  events::Switched position;
  std::unordered_map<std::string, events::NameId> names;
  std::map<std::string, Loss, std::less<>> blind_spots;
};

constinit std::atomic<Phase> phase = Phase::kUnconfigured;
constinit std::atomic<events::RawLogWriter*> open_writer = nullptr;
pid_t owner = 0;
bool parent_was_recording = false;
std::uint64_t size_cap = kDefaultSizeCap;
__thread bool inside_recorder = false;

std::string rank() {
  for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    const char* value = getenv(variable);
    if (value != nullptr && is_number(value)) return value;
  }
  return "";
}

void start_afresh_in_child() {
  recorder_mutex().unlock();
  start_next_generation();
  owner = getpid();
  open_writer = nullptr;
  if (phase == Phase::kRecording) {
    parent_was_recording = true;
    phase = Phase::kWaiting;
  }
}

// Also runs on demand, because another library's constructor can call CUDA before ours has run.
__attribute__((constructor)) void configure() {
  const KeptErrno kept;
  const std::lock_guard lock(recorder_mutex());
  if (phase != Phase::kUnconfigured) return;
  phase = Phase::kOff;
  const char* wanted = getenv(events::kRawDirectoryVariable);
  if (wanted == nullptr || *wanted == '\0') return;
  if (!adopt_raw_folder(wanted)) {
    dprintf(STDERR_FILENO, "graphlint: cannot record into %s: %s\n", wanted, strerror(errno));
  } else {
    size_cap = bytes_in_variable(events::kSizeCapVariable).value_or(kDefaultSizeCap);
    for (int number = 0; events::mark_raw_log_finished(log_path(getpid(), number).c_str());) ++number;
    pthread_atfork([] { recorder_mutex().lock(); }, [] { recorder_mutex().unlock(); }, start_afresh_in_child);
    owner = getpid();
    phase = Phase::kWaiting;
  }
}

[[gnu::cold, gnu::noinline]] void open_log() {
  const std::lock_guard lock(recorder_mutex());
  if (phase != Phase::kWaiting) return;
  Log& log = process_state<Log>();
  for (int number = 0; !log.writer.create(log_path(getpid(), number).c_str(), size_cap); ++number) {
    if (errno == EEXIST) continue;
    dprintf(STDERR_FILENO, "graphlint: cannot record into %s: %s\n", raw_folder(), strerror(errno));
    // A log that exists but is empty speaks for itself.
    if (access(log_path(getpid(), number).c_str(), F_OK) != 0) {
      mark_lost(program_invocation_short_name, why_raw_folder_is_closed().value_or(events::LossReason::kCannotLog),
                CudaUse::kCertain);
    }
    phase = Phase::kOff;
    return;
  }
  open_writer = &log.writer;
  phase = Phase::kRecording;
  using enum events::Capability;
  locked::define(events::ProcessStarted{
      static_cast<std::uint32_t>(getpid()),
      program_invocation_short_name,
      rank(),
      {kDriver, kHostMemory, kExceptions, kPython, kFrameworkBlocks, kPinnedContents, kWaitCalls},
      wanted_probes().list,
      wanted_step()});
  if (const events::TestEntered* test = locked::change_of_test()) locked::define(*test);
  for (const auto& [text, loss] : log.blind_spots) locked::define(events::BlindSpot{text, loss == Loss::kIncomplete});
}

}  // namespace

// A vfork child shares our memory but not our log.
__attribute__((destructor)) void finish_log() {
  if (events::RawLogWriter* writer = open_writer; writer != nullptr && getpid() == owner) writer->mark_finished();
}

bool recording_is_wanted() {
  if (phase == Phase::kUnconfigured) configure();
  return phase != Phase::kOff;
}

Recording::Start start_unless_forked() {
  return parent_was_recording ? Recording::Start::kNever : Recording::Start::kIfNeeded;
}

Recording::Recording(Start start) {
  if (inside_recorder) return;
  inside_recorder = true;
  if (phase != Phase::kRecording && start == Start::kIfNeeded && recording_is_wanted()) open_log();
  inside_recorder = active_ = phase == Phase::kRecording;
}

Recording::~Recording() {
  if (active_) inside_recorder = false;
  errno = saved_errno_;
}

events::Encoder& locked::encoder() { return process_state<Log>().encoder; }

void locked::append(events::Bytes record) {
  if (phase == Phase::kRecording && !process_state<Log>().writer.append(record)) phase = Phase::kOff;
}

void locked::switch_to(events::Switched position) {
  events::Switched& logged = process_state<Log>().position;
  if (logged.thread != position.thread || logged.context != position.context) define(logged = position);
}

events::NameId intern(std::string_view text) {
  const std::lock_guard lock(recorder_mutex());
  auto& names = process_state<Log>().names;
  const auto [entry, is_new] = names.try_emplace(std::string(text), static_cast<events::NameId>(names.size() + 1));
  if (is_new) locked::define(events::NameDefined{entry->first});
  return entry->second;
}

events::NameId CachedName::id() {
  const std::uint64_t generation = process_generation() + 1;
  std::uint64_t known = generation_and_id_.load(std::memory_order_acquire);
  if (known >> 32U != generation)
    generation_and_id_ = known = generation << 32U | static_cast<std::uint32_t>(intern(text_));
  return static_cast<events::NameId>(known & UINT32_MAX);
}

void report_blind_spot(std::string_view text, Loss loss) {
  const std::lock_guard lock(recorder_mutex());
  locked::report_blind_spot(text, loss);
}

void locked::report_blind_spot(std::string_view text, Loss loss) {
  auto& known = process_state<Log>().blind_spots;
  if (known.contains(text)) return;
  known.emplace(text, loss);
  locked::define(events::BlindSpot{std::string(text), loss == Loss::kIncomplete});
}

}  // namespace graphlint::recorder
