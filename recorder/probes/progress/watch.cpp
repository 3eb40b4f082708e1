#include "recorder/probes/progress/watch.h"

#include <map>
#include <utility>

#include "recorder/core/flat_map.h"
#include "recorder/core/session.h"
#include "recorder/probes/progress/board.h"
#include "recorder/probes/ticker.h"

namespace graphlint::recorder::progress {
namespace {

using probes::kTicksEachSecond;

constexpr unsigned kSecondsToStall = 3;

class WatchedBoard {
 public:
  WatchedBoard(events::MarkersId markers, probes::WordsRef board) : markers_(markers), board_(std::move(board)) {}

  // A stall is logged again whenever its length has doubled.
  void look() {
    read();
    if (++still_looks_ == next_seconds_ * kTicksEachSecond) {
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

  [[nodiscard]] bool is_done() const {
    return is_retired_ && running_.empty() && still_looks_ > kSecondsToStall * kTicksEachSecond;
  }

 private:
  // True if anything has changed, which ends whatever the log said.
  bool read() {
    constexpr std::size_t kMostRunning = 256;
    launch_ = board_->read(kLaunchesWord);
    std::uint64_t state = launch_;
    running_.clear();
    for (std::size_t word = kFirstNodeWord; word < board_->count; ++word) {
      const std::uint64_t began = board_->read(word);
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
    const std::uint32_t seconds = still_looks_ / kTicksEachSecond;
    if (is_logged_)
      locked::define(events::ProgressSeen{markers_, launch_, running_, seconds >= kSecondsToStall ? seconds : 0});
  }

  events::MarkersId markers_;
  probes::WordsRef board_;
  std::uint64_t launch_ = 0, state_ = 0;
  std::vector<std::uint32_t> running_;
  std::uint32_t still_looks_ = 0, next_seconds_ = kSecondsToStall;
  bool is_logged_ = false, is_retired_ = false;
};

struct Watch {
  std::map<events::MarkersId, WatchedBoard> boards;
};

void look_at_boards() {
  const std::lock_guard lock(recorder_mutex());
  auto& boards = process_state<Watch>().boards;
  for (auto& [markers, board] : boards) board.look();
  std::erase_if(boards, [](const auto& entry) { return entry.second.is_done(); });
}

}  // namespace

void watch(events::MarkersId markers, const probes::WordsRef& board) {
  probes::keep_calling(look_at_boards);
  const std::lock_guard lock(recorder_mutex());
  process_state<Watch>().boards.try_emplace(markers, markers, board);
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
