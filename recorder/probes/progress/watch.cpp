#include "recorder/probes/progress/watch.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <utility>

#include "recorder/core/flat_map.h"
#include "recorder/core/session.h"
#include "recorder/probes/progress/board.h"

namespace graphlint::recorder::progress {
namespace {

constexpr unsigned kLooksEachSecond = 4, kSecondsToStall = 3;

class WatchedBoard {
 public:
  WatchedBoard(events::MarkersId markers, const probes::SharedWords& board) : markers_(markers), board_(board) {}

  // A stall is logged again whenever its length has doubled.
  void look() {
    read();
    if (++still_looks_ == next_seconds_ * kLooksEachSecond) {
      log_position();
      next_seconds_ *= 2;
    }
  }

  void log_now() {
    if (read() || !is_logged_) log_position();
  }

  void retire() {
    is_retired_ = true;
    if (running_.empty()) start_counting();
  }

  [[nodiscard]] bool give_back_if_done() const {
    const bool is_done = is_retired_ && running_.empty() && still_looks_ > kSecondsToStall * kLooksEachSecond;
    if (is_done) probes::locked::give_back(board_);
    return is_done;
  }

 private:
  // True if anything has changed, which ends whatever the log said.
  bool read() {
    constexpr std::size_t kMostRunning = 256;
    launch_ = board_.read(kLaunchesWord);
    std::uint64_t state = launch_;
    running_.clear();
    for (std::size_t word = kFirstNodeWord; word < board_.host.size(); ++word) {
      const std::uint64_t began = board_.read(word);
      if (began == 0) continue;
      state = mix_hash(mix_hash(state, word), began);
      if (running_.size() < kMostRunning) running_.push_back(static_cast<std::uint32_t>(word - kFirstNodeWord));
    }
    if (std::exchange(state_, state) == state) return false;
    start_counting();
    if (std::exchange(is_logged_, false)) locked::define(events::ProgressSeen{markers_, launch_});
    return true;
  }

  void start_counting() {
    still_looks_ = 0;
    next_seconds_ = kSecondsToStall;
  }

  void log_position() {
    is_logged_ = !running_.empty();
    const std::uint32_t seconds = still_looks_ / kLooksEachSecond;
    if (is_logged_)
      locked::define(events::ProgressSeen{markers_, launch_, running_, seconds >= kSecondsToStall ? seconds : 0});
  }

  events::MarkersId markers_;
  probes::SharedWords board_;
  std::uint64_t launch_ = 0, state_ = 0;
  std::vector<std::uint32_t> running_;
  std::uint32_t still_looks_ = 0, next_seconds_ = kSecondsToStall;
  bool is_logged_ = false, is_retired_ = false;
};

struct Watch {
  std::map<events::MarkersId, WatchedBoard> boards;
  std::uint32_t count = 0;
};

void look_at_boards() {
  const std::lock_guard lock(recorder_mutex());
  auto& boards = process_state<Watch>().boards;
  for (auto& [markers, board] : boards) board.look();
  std::erase_if(boards, [](const auto& entry) { return entry.second.give_back_if_done(); });
}

void* keep_looking(void* /*unused*/) {
  for (;;) {
    usleep(1'000'000 / kLooksEachSecond);
    if (const Recording recording; recording) look_at_boards();
  }
}

// It must take none of the program's signals.
void start_thread() {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, keep_looking, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!has_started) return report_blind_spot("the progress probe has no thread to notice a hang", Loss::kIncomplete);
  pthread_setname_np(thread, "graphlint");
  pthread_detach(thread);
}

}  // namespace

events::MarkersId watch(const probes::SharedWords& board) {
  std::unique_lock lock(recorder_mutex());
  Watch& state = process_state<Watch>();
  const events::MarkersId markers{++state.count};
  state.boards.try_emplace(markers, markers, board);
  lock.unlock();
  if (markers == events::MarkersId{1}) start_thread();
  return markers;
}

void stop_watching_soon(events::MarkersId markers) {
  const std::lock_guard lock(recorder_mutex());
  auto& boards = process_state<Watch>().boards;
  if (const auto found = boards.find(markers); found != boards.end()) found->second.retire();
}

void log_positions() {
  const std::lock_guard lock(recorder_mutex());
  for (auto& [markers, board] : process_state<Watch>().boards) board.log_now();
}

}  // namespace graphlint::recorder::progress
