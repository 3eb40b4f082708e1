// A free, a destruction or a launch is logged before it is tried. This leaves out the ones that then failed, so that
// nothing further on has to be undone.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "trace/records.h"

namespace graphlint::trace {

// Only the thread's next record says how such a call went, so other threads' records wait behind it, in their order.
class Outcomes final : public RecordSink {
 public:
  explicit Outcomes(RecordSink& next) : next_(next) {}

  void record(std::uint8_t kind, events::Bytes payload) override;

  // Passes on all that waits. A call that was never heard of again counts as made.
  void flush();

  // While a CallFailed is being passed on: the kind of the record that was left out for it, or 0.
  [[nodiscard]] std::uint8_t withdrawn_kind() const { return withdrawn_kind_; }

 private:
  struct Waiting {
    enum class State : std::uint8_t { kSettled, kUndecided, kWithdrawn };
    std::size_t offset, size;
    std::uint8_t kind, withdrawn_kind;
    State state;
  };
  using Position = std::uint64_t;  // counts every record that has waited

  void queue(std::uint8_t kind, events::Bytes payload);
  void switch_thread(events::Bytes payload);
  std::uint8_t decide(Position position, std::uint8_t kind, events::Bytes payload);
  void pass_on_settled();
  void pass_on(std::uint8_t kind, events::Bytes payload, std::uint8_t withdrawn_kind);
  [[nodiscard]] events::Bytes payload_of(const Waiting& record) const {
    return {bytes_.data() + record.offset, record.size};
  }

  RecordSink& next_;

  // Mostly the very next record settles a call, and then it need not queue.
  std::array<std::uint8_t, 64> held_{};
  std::size_t held_size_ = 0;
  std::uint8_t held_kind_ = 0;

  std::vector<Waiting> waiting_;
  std::vector<std::uint8_t> bytes_;
  std::size_t head_ = 0;
  Position first_ = 0;  // of waiting_.front()
  events::ThreadId thread_{};
  std::optional<Position> undecided_;
  std::unordered_map<events::ThreadId, Position> other_threads_;
  std::uint8_t withdrawn_kind_ = 0;
};

}  // namespace graphlint::trace
