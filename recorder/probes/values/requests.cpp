#include "recorder/probes/values/requests.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "recorder/core/log.h"
#include "recorder/probes/ticker.h"
#include "recorder/probes/values/ledger.h"

namespace graphlint::recorder::values {
namespace {

constexpr std::size_t kMostWordsAwaited = (128 << 20) / sizeof(std::uint64_t);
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

class Requests {
 public:
  void add(CUstream stream, Request request, bool was_asked) {
    const std::size_t first_awaited = request.slots->count > request.scans->words() ? request.scans->words() : 0;
    const ThreadState& thread = this_thread();
    words_ += request.slots->count;
    ++waiting_;
    by_stream_[{thread.context, stream, stream == CU_STREAM_PER_THREAD ? thread.id : events::ThreadId::kNone}]
        .push_back({was_asked ? ++count_ : 0, std::move(request), first_awaited});
  }

  // What is complete can depend on work that was not yet complete when its stream was looked at, so this goes on
  // until a whole round finds nothing. In order of their numbers, effects then follow their causes.
  void collect(bool takes_all) {
    std::multimap<std::uint64_t, Request> done;
    for (std::size_t known = SIZE_MAX; std::exchange(known, done.size()) != done.size();) {
      for (auto& [stream, queue] : by_stream_) {
        for (; !queue.empty() && (takes_all || queue.front().is_complete()); queue.pop_front())
          done.emplace(queue.front().number, std::move(queue.front().request));
      }
    }
    std::erase_if(by_stream_, [](const auto& entry) { return entry.second.empty(); });
    for (const auto& [number, request] : done) {
      if (number != 0) locked::log_values(number, *request.scans, *request.slots, request.wants_fingerprints);
      words_ -= request.slots->count;
    }
    waiting_ -= done.size();
    is_stuck &= done.empty();
  }

  [[nodiscard]] std::uint32_t distance_to_oldest() const {
    std::uint64_t oldest = count_ + 1;
    for (const auto& [stream, queue] : by_stream_) oldest = std::min(oldest, queue.front().number);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count_ + 1 - oldest, UINT32_MAX));
  }

  [[nodiscard]] bool is_empty() const { return waiting_ == 0; }
  [[nodiscard]] bool is_full() const {
    return words_ > kMostWordsAwaited || waiting_ >= events::ValuesAsked::kMostUnanswered / 2;
  }

  bool is_stuck = false;  // waiting for room did not help, and nothing has arrived since

 private:
  std::map<std::tuple<events::ContextId, CUstream, events::ThreadId>, std::deque<Pending>> by_stream_;
  std::uint64_t count_ = 0;
  std::size_t words_ = 0, waiting_ = 0;
};

// The GPU may be waiting for this very thread, so no wait is without end.
template <class Condition>
bool collect_until(unsigned naps, Condition is_enough) {
  for (;; usleep(kNapMicroseconds)) {
    const std::lock_guard lock(recorder_mutex());
    Requests& requests = process_state<Requests>();
    requests.collect(false);
    if (is_enough(requests)) return true;
    if (naps-- == 0 || requests.is_stuck) return requests.is_stuck = true, false;
  }
}

}  // namespace

probes::WordsRef take_slots(std::size_t words) {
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
  probes::keep_calling(collect);
  const std::lock_guard lock(recorder_mutex());
  Requests& requests = process_state<Requests>();
  if (asked) recorder::locked::log(events::ValuesAsked{asked->exec, asked->call, requests.distance_to_oldest()});
  requests.add(stream, std::move(request), asked.has_value());
}

void wait_for(const probes::Words& slots) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (std::size_t word = 0; word < slots.count; ++word) {
    while (slots.read(word) == 0 && std::chrono::steady_clock::now() < deadline) sched_yield();
  }
}

void collect() {
  const std::lock_guard lock(recorder_mutex());
  process_state<Requests>().collect(false);
}

// The words of unfinished requests are never used again, since their kernels may still run.
void collect_the_rest() {
  if (collect_until(kNapsAtEnd, [](const Requests& requests) { return requests.is_empty(); })) return;
  const std::lock_guard lock(recorder_mutex());
  recorder::locked::report_blind_spot("the values of work that had not finished");
  abandon(new Requests(process_state<Requests>()));
  process_state<Requests>().collect(true);
}

}  // namespace graphlint::recorder::values
