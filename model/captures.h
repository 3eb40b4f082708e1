// The open captures: their forks, the blocks that they take, and the failures and exceptions that befall them.
#pragma once

#include <map>

#include "model/graphs.h"

namespace graphlint::model {

class Captures {
 public:
  Captures(const Calls& calls, Observers& observers, Streams& streams, Memory& memory, Graphs& graphs)
      : calls_(calls), observers_(observers), streams_(streams), memory_(memory), graphs_(graphs) {}

  void on(const events::CaptureBegan& began);
  void on(const events::CaptureEnded& ended) { close(ended.capture, Capture::Ending::kEnded); }
  void on(const events::NodeAdded& added);
  void on(const events::EventRecorded& recorded);
  void on(const events::EventAwaited& awaited);
  void on(const events::Allocated& allocated);
  void on(const events::ExceptionThrown& thrown);
  void on(const events::ExceptionReached& reached);
  void on(const events::HostTensorWritten& written);
  void close_all(Capture::Ending ending);

  // True if the failure now belongs to a capture, which is judged as a whole when it closes.
  bool take(const events::CallFailed& failed, Failure& failure);

  [[nodiscard]] const std::map<events::CaptureId, Capture>& open() const { return open_; }
  [[nodiscard]] bool is_capturing(events::ThreadId thread) const;

 private:
  void close(events::CaptureId id, Capture::Ending ending);
  Capture* find(events::CaptureId id);
  Capture* of_this_thread();
  Capture* of_stream(StreamName stream);
  Capture* to_blame(const events::CallFailed& failed, const Failure& failure);

  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  Memory& memory_;
  Graphs& graphs_;

  std::map<events::CaptureId, Capture> open_;
  std::uint64_t count_ = 0;
};

}  // namespace graphlint::model
