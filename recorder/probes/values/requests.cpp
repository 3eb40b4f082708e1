#include "recorder/probes/values/requests.h"

#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "recorder/core/log.h"
#include "recorder/core/running_test.h"
#include "recorder/probes/ticker.h"
#include "recorder/probes/values/ledger.h"

namespace graphlint::recorder::values {
namespace {

constexpr std::size_t kMostWordsAwaited = (128 << 20) / sizeof(std::uint64_t);
constexpr std::size_t kFewWords = 1 << 15;  // which take about as long to log as a thread to wake
constexpr std::size_t kManyRequests = 1 << 10;
constexpr unsigned kNapMicroseconds = 200, kNapsForRoom = 10'000, kNapsAtEnd = 500;

struct Pending {
  std::uint64_t number = 0;
  Request request;
  std::size_t next_word = 0;  // those before it need not be looked at again

  bool is_complete() {
    while (next_word < request.slots->count && request.slots->read(next_word) != 0) ++next_word;
    return next_word == request.slots->count;
  }
};

using Done = std::multimap<std::uint64_t, Request>;

class Requests {
 public:
  void add(CUstream stream, Request request, bool was_asked) {
    const std::size_t first_awaited = request.slots->count > request.scans->words() ? request.scans->words() : 0;
    const ThreadState& thread = this_thread();
    words_ += request.slots->count;
    words_since_taken_ += request.slots->count;
    ++waiting_;
    by_stream_[{thread.context, stream, stream == CU_STREAM_PER_THREAD ? thread.id : events::ThreadId::kNone}]
        .push_back({was_asked ? ++count_ : 0, std::move(request), first_awaited});
  }

  // What is complete can depend on work that was not yet complete when its stream was looked at, so this goes on
  // until a whole round finds nothing. In order of their numbers, effects then follow their causes.
  Done take_complete(bool takes_all) {
    Done done;
    for (std::size_t known = SIZE_MAX; std::exchange(known, done.size()) != done.size();) {
      for (auto& [stream, queue] : by_stream_) {
        for (; !queue.empty() && (takes_all || queue.front().is_complete()); queue.pop_front())
          done.emplace(queue.front().number, std::move(queue.front().request));
      }
    }
    std::erase_if(by_stream_, [](const auto& entry) { return entry.second.empty(); });
    const auto first_asked = done.upper_bound(0);
    oldest_taken_ = first_asked != done.end() ? first_asked->first : UINT64_MAX;
    words_since_taken_ = 0;
    return done;
  }

  void note_logged(const Done& done) {
    for (const auto& [number, request] : done) words_ -= request.slots->count;
    waiting_ -= done.size();
    oldest_taken_ = UINT64_MAX;
    is_stuck &= done.empty();
  }

  [[nodiscard]] std::uint32_t distance_to_oldest() const {
    std::uint64_t oldest = std::min(count_ + 1, oldest_taken_);
    for (const auto& [stream, queue] : by_stream_) oldest = std::min(oldest, queue.front().number);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count_ + 1 - oldest, UINT32_MAX));
  }

  [[nodiscard]] bool is_empty() const { return waiting_ == 0; }
  [[nodiscard]] bool has_many() const { return waiting_ > kManyRequests; }
  [[nodiscard]] bool has_much() const { return words_ > kFewWords; }
  [[nodiscard]] bool has_much_new() const { return words_since_taken_ > kFewWords; }
  [[nodiscard]] bool is_full() const {
    return words_ > kMostWordsAwaited || waiting_ >= events::ValuesAsked::kMostUnanswered / 2;
  }

  bool is_stuck = false;  // waiting for room did not help, and nothing has arrived since

 private:
  std::map<std::tuple<events::ContextId, CUstream, events::ThreadId>, std::deque<Pending>> by_stream_;
  std::uint64_t count_ = 0, oldest_taken_ = UINT64_MAX;
  std::size_t words_ = 0, words_since_taken_ = 0, waiting_ = 0;
};

// A large launch takes as long to log as to run, so a thread of the probe's own does that.
struct Reader {
  Reader() { sem_init(&alarm, 0, 0); }

  std::mutex turn;  // comes before the recorder's lock
  sem_t alarm{};
  bool has_thread = false;
};

Reader& reader() {
  const std::lock_guard lock(recorder_mutex());
  return process_state<Reader>();
}

void log_complete(bool takes_all = false) {
  const std::lock_guard turn(reader().turn);
  std::unique_lock lock(recorder_mutex());
  Requests& requests = process_state<Requests>();
  const Done done = requests.take_complete(takes_all);
  lock.unlock();
  for (const auto& [number, request] : done) {
    if (number != 0) log_values(number, *request.scans, *request.slots, request.wants_fingerprints);
  }
  lock.lock();
  requests.note_logged(done);
  lock.unlock();
}

void* keep_reading(void* /*unused*/) {
  constexpr long kSecond = 1'000'000'000;
  for (Reader& own = reader();;) {
    timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += kSecond / probes::kTicksEachSecond;
    until = {until.tv_sec + until.tv_nsec / kSecond, until.tv_nsec % kSecond};
    sem_timedwait(&own.alarm, &until);
    while (sem_trywait(&own.alarm) == 0) {
    }
    if (const Recording recording; recording) log_complete();
  }
}

// On a busy machine the reader falls behind a stream of small launches, and each request that waits holds memory.
void help_reader() {
  std::unique_lock lock(recorder_mutex());
  if (!process_state<Requests>().has_many()) return;
  lock.unlock();
  log_complete();
}

// The GPU may be waiting for this very thread, so no wait is without end.
template <class Condition>
bool collect_until(unsigned naps, Condition is_enough) {
  for (bool has_looked = false;; has_looked = true) {
    std::unique_lock lock(recorder_mutex());
    Requests& requests = process_state<Requests>();
    if (is_enough(requests)) return true;
    if (has_looked && (naps-- == 0 || requests.is_stuck)) return requests.is_stuck = true, false;
    lock.unlock();
    if (has_looked) usleep(kNapMicroseconds);
    log_complete();
  }
}

}  // namespace

probes::WordsRef take_slots(std::size_t words) {
  help_reader();
  const bool has_room = collect_until(kNapsForRoom, [](const Requests& requests) { return !requests.is_full(); });
  probes::WordsRef slots = has_room ? probes::take_shared_words(words) : nullptr;
  if (!slots) {
    report_blind_spot(has_room ? "the values probe left work out, because it got no pinned memory"
                               : "the values probe left work out, because the GPU was too far behind",
                      Loss::kIncomplete);
  }
  return slots;
}

void submit(const std::optional<events::ValuesAsked>& asked, CUstream stream, Request request) {
  std::unique_lock lock(recorder_mutex());
  Requests& requests = process_state<Requests>();
  if (asked) recorder::locked::log(events::ValuesAsked{asked->exec, asked->call, requests.distance_to_oldest()});
  const bool had_much_new = requests.has_much_new();
  requests.add(stream, std::move(request), asked.has_value());
  Reader& own = process_state<Reader>();
  if (!had_much_new && requests.has_much_new()) sem_post(&own.alarm);
  if (std::exchange(own.has_thread, true)) return;
  lock.unlock();
  probes::start_thread(keep_reading);
}

void wait_for(const probes::Words& slots) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (std::size_t word = 0; word < slots.count; ++word) {
    while (slots.read(word) == 0 && std::chrono::steady_clock::now() < deadline) sched_yield();
  }
}

// A test is judged as soon as it ends.
void collect() {
  std::unique_lock lock(recorder_mutex());
  if (process_state<Requests>().has_much() && getenv(kRunningTestVariable) == nullptr)
    return static_cast<void>(sem_post(&process_state<Reader>().alarm));
  lock.unlock();
  log_complete();
}

// The words of unfinished requests are never used again, since their kernels may still run.
void collect_the_rest() {
  if (collect_until(kNapsAtEnd, [](const Requests& requests) { return requests.is_empty(); })) return;
  report_blind_spot("the values of work that had not finished");
  {
    const std::lock_guard lock(recorder_mutex());
    abandon(new Requests(process_state<Requests>()));
  }
  log_complete(true);
}

}  // namespace graphlint::recorder::values
