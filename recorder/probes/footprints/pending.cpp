#include "recorder/probes/footprints/pending.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <vector>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/driver/captures.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::footprints {
namespace {

// An event behind a stream's latest launch. With no stream, that has been destroyed or the event is spare.
struct Mark {
  CUcontext context;
  CUstream stream;
  events::ThreadId thread;  // of a per-thread stream
  CUevent event;
  bool is_spare = false;
};

struct Marks {
  std::vector<Mark> all;
  bool has_given_up_on_work = false, has_given_up_on_captures = false;  // only a turn's owner uses these
};

// A callback takes it under the driver's locks, so the driver is never called with it.
constinit std::mutex marks_mutex;
constinit std::atomic<unsigned> calls_in_progress = 0;

CUevent take_event(const Mark& wanted) {
  const std::lock_guard lock(marks_mutex);
  std::vector<Mark>& marks = process_state<Marks>().all;
  auto found = std::ranges::find_if(marks, [&wanted](const Mark& mark) {
    return mark.context == wanted.context && mark.stream == wanted.stream && mark.thread == wanted.thread;
  });
  if (found == marks.end())
    found =
        std::ranges::find_if(marks, [&](const Mark& mark) { return mark.is_spare && mark.context == wanted.context; });
  if (found == marks.end()) return nullptr;
  *found = {wanted.context, wanted.stream, wanted.thread, found->event};
  return found->event;
}

// Makes the finished ones among the chosen spare, and returns the first result that is no success.
template <class IsChosen>
CUresult retire_marks(IsChosen is_chosen) {
  const probes::RelaxedCaptureMode relaxed;
  std::unique_lock lock(marks_mutex);
  std::vector<Mark>& marks = process_state<Marks>().all;
  CUresult first = CUDA_SUCCESS;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const Mark mark = marks[index];
    if (mark.is_spare || !is_chosen(mark)) continue;
    lock.unlock();
    const CUresult result = probes::commands().query_event(mark.event);
    lock.lock();
    if (first == CUDA_SUCCESS) first = result;
    if (result == CUDA_SUCCESS && index < marks.size() && marks[index].event == mark.event &&
        marks[index].stream == mark.stream)
      marks[index] = {mark.context, nullptr, {}, mark.event, true};
  }
  return first;
}

Marks& all_marks() {
  const std::lock_guard lock(marks_mutex);
  return process_state<Marks>();
}

// `look` returns CUDA_ERROR_NOT_READY until it is done.
template <class Look>
Waited wait_patiently(bool& has_given_up, Look look, const std::function<bool()>& is_getting_on) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPatience(2);
  constexpr unsigned kBusyTries = 200, kNapMicroseconds = 100;
  Clock::time_point deadline = Clock::now() + kPatience;
  for (unsigned tries = 0;; ++tries) {
    if (const CUresult result = calls_in_progress == 0 ? look() : CUDA_ERROR_NOT_READY;
        result != CUDA_ERROR_NOT_READY) {
      has_given_up = false;
      return result == CUDA_SUCCESS ? Waited::kDone : Waited::kFaulted;
    }
    if (is_getting_on && is_getting_on()) deadline = Clock::now() + kPatience;
    has_given_up |= Clock::now() > deadline;
    if (has_given_up) return Waited::kGaveUp;
    if (tries > kBusyTries) usleep(kNapMicroseconds);
  }
}

}  // namespace

CallInProgress::CallInProgress() { ++calls_in_progress; }
CallInProgress::~CallInProgress() { --calls_in_progress; }

void note_launched(CUstream stream) {
  Mark mark{nullptr, stream, stream == CU_STREAM_PER_THREAD ? this_thread().id : events::ThreadId::kNone, nullptr};
  driver().current_context(&mark.context);
  mark.event = take_event(mark);
  if (mark.event == nullptr) {
    const probes::RelaxedCaptureMode relaxed;
    if (probes::commands().create_event(&mark.event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) return;
    const std::lock_guard lock(marks_mutex);
    process_state<Marks>().all.push_back(mark);
  }
  probes::commands().record_event(mark.event, stream);
}

Waited wait_for_pending(const std::function<bool()>& is_getting_on) {
  const auto look = [] { return retire_marks([](const Mark&) { return true; }); };
  return wait_patiently(all_marks().has_given_up_on_work, look, is_getting_on);
}

Waited wait_for_rest() {
  const auto look = [] { return any_capture_is_open() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; };
  if (this_thread_is_capturing() ||
      wait_patiently(all_marks().has_given_up_on_captures, look, nullptr) != Waited::kDone)
    return Waited::kGaveUp;
  return wait_for_pending();
}

void before_stream_ends(CUstream stream) {
  {
    const std::lock_guard lock(marks_mutex);
    for (Mark& mark : process_state<Marks>().all) {
      if (mark.stream == stream) mark.stream = nullptr;
    }
  }
  retire_marks([](const Mark& mark) { return mark.stream == nullptr; });
}

void forget_work_in(CUcontext context) {
  const std::lock_guard lock(marks_mutex);
  std::erase_if(process_state<Marks>().all, [context](const Mark& mark) { return mark.context == context; });
}

}  // namespace graphlint::recorder::footprints
