#include "trace/outcomes.h"

#include <array>
#include <cstring>
#include <utility>

namespace graphlint::trace {
namespace {

using events::CallRole;

// A thread may never call again. A failure takes microseconds, so this many records are ample time for one.
constexpr std::size_t kMostWaiting = 1 << 18, kMostWaitingBytes = 16 << 20;

enum class Part : std::uint8_t { kOrdinary, kAnnouncement, kAside, kSwitch, kBoundary };

template <class... Events>
constexpr void assign(std::array<Part, 256>& parts, Part part) {
  ((parts[Events::kKind] = part), ...);
}

constexpr std::array<Part, 256> kParts = [] {
  using namespace events;  // NOLINT(google-build-using-namespace)
  std::array<Part, 256> parts{};
  assign<Released, GraphLaunched, GraphDestroyed, ExecDestroyed, EventDestroyed, StreamDestroyed, ModuleUnloaded,
         ContextDestroyed>(parts, Part::kAnnouncement);
  assign<NameDefined, FrameDefined, StackDefined, KernelDefined, ContextDefined, BlindSpot, OperatorDefined,
         LayoutDefined, OperatorEntered, OperatorLeft, ModuleEntered, TensorNamed, ProgressSeen, ValuesSeen,
         ValuesRepeated, TestEntered>(parts, Part::kAside);
  assign<Switched>(parts, Part::kSwitch);
  assign<ProcessStarted, ProcessEnded, TraceEnded>(parts, Part::kBoundary);
  return parts;
}();

// Only the driver refuses a release. Its kind follows the two numbers of its call.
bool can_fail(std::uint8_t kind, events::Bytes payload) {
  if (kind != events::Released::kKind) return true;
  const std::uint8_t* next = payload.data();
  std::uint64_t number = 0;
  for (int field = 0; field < 3; ++field) events::get_varint(next, payload.data() + payload.size(), number);
  const auto memory = static_cast<events::MemoryKind>(number);
  return memory != events::MemoryKind::kBlock && memory != events::MemoryKind::kHeap;
}

template <class Event>
Event decoded(events::Bytes payload) {
  Event event;
  decode(payload, event);
  return event;
}

bool is_failure_of(const events::CallFailed& failure, std::uint8_t kind, events::Bytes payload) {
  switch (kind) {
    case events::GraphLaunched::kKind:
      return failure.role == CallRole::kLaunchGraph && failure.exec == decoded<events::GraphLaunched>(payload).exec;
    case events::StreamDestroyed::kKind:
      return failure.role == CallRole::kOther && failure.stream == decoded<events::StreamDestroyed>(payload).stream;
    case events::Released::kKind: {
      // A captured free has the same name as an eager one, and is not logged ahead.
      const auto released = decoded<events::Released>(payload);
      return failure.call.fields() == released.call.fields() && failure.stream == released.stream;
    }
    default: {
      events::Call call;
      return events::Decoder::decode(payload, call) && failure.call.name == call.name;
    }
  }
}

}  // namespace

void Outcomes::record(std::uint8_t kind, events::Bytes payload) {
  const Part part = kParts[kind];
  const bool is_usual = (part == Part::kOrdinary || part == Part::kAnnouncement) && kind != events::CallFailed::kKind;
  if (held_kind_ != 0) {
    const std::uint8_t held = std::exchange(held_kind_, 0);
    is_usual ? pass_on(held, {held_.data(), held_size_}, 0) : queue(held, {held_.data(), held_size_});
  }
  if (!is_usual || undecided_ || !waiting_.empty()) return queue(kind, payload);
  if (part == Part::kOrdinary || !can_fail(kind, payload)) return pass_on(kind, payload, 0);
  if (payload.empty() || payload.size() > held_.size()) return queue(kind, payload);
  held_kind_ = kind;
  held_size_ = payload.size();
  std::memcpy(held_.data(), payload.data(), held_size_);
}

void Outcomes::queue(std::uint8_t kind, events::Bytes payload) {
  const Part part = kParts[kind];

  std::uint8_t withdrawn_kind = 0;
  if (part == Part::kBoundary) flush();
  if (part == Part::kSwitch) switch_thread(payload);
  if (undecided_ && (part == Part::kOrdinary || part == Part::kAnnouncement))
    withdrawn_kind = decide(*std::exchange(undecided_, std::nullopt), kind, payload);
  if (!waiting_.empty()) pass_on_settled();

  const bool is_undecided = part == Part::kAnnouncement && can_fail(kind, payload);
  if (!is_undecided && waiting_.empty()) return pass_on(kind, payload, withdrawn_kind);
  if (is_undecided) undecided_ = first_ + waiting_.size();
  waiting_.push_back({bytes_.size(), payload.size(), kind, withdrawn_kind,
                      is_undecided ? Waiting::State::kUndecided : Waiting::State::kSettled});
  bytes_.insert(bytes_.end(), payload.begin(), payload.end());
}

void Outcomes::flush() {
  if (held_kind_ != 0) queue(std::exchange(held_kind_, 0), {held_.data(), held_size_});
  for (Waiting& record : waiting_) {
    if (record.state == Waiting::State::kUndecided) record.state = Waiting::State::kSettled;
  }
  pass_on_settled();
  undecided_.reset();
  other_threads_.clear();
  thread_ = {};
}

void Outcomes::switch_thread(events::Bytes payload) {
  if (undecided_) other_threads_[thread_] = *undecided_;
  thread_ = decoded<events::Switched>(payload).thread;
  const auto known = other_threads_.extract(thread_);
  undecided_ = known ? std::optional(known.mapped()) : std::nullopt;
}

// Returns the kind of the record at `position`, if this one withdraws it.
std::uint8_t Outcomes::decide(Position position, std::uint8_t kind, events::Bytes payload) {
  const bool is_failure = kind == events::CallFailed::kKind;
  if (position < first_ + head_) {
    const CallRole role = is_failure ? decoded<events::CallFailed>(payload).role : CallRole::kOther;
    if (role == CallRole::kRelease || role == CallRole::kLaunchGraph)
      next_.write(events::BlindSpot{"a free or a launch may have failed too long after it began to be taken back"});
    return 0;
  }
  Waiting& record = waiting_[position - first_];
  const bool has_failed =
      is_failure && is_failure_of(decoded<events::CallFailed>(payload), record.kind, payload_of(record));
  record.state = has_failed ? Waiting::State::kWithdrawn : Waiting::State::kSettled;
  return has_failed ? record.kind : 0;
}

void Outcomes::pass_on_settled() {
  for (; head_ < waiting_.size(); ++head_) {
    const Waiting& record = waiting_[head_];
    const bool can_wait = waiting_.size() - head_ < kMostWaiting && bytes_.size() - record.offset < kMostWaitingBytes;
    if (record.state == Waiting::State::kUndecided && can_wait) break;
    if (record.state != Waiting::State::kWithdrawn) pass_on(record.kind, payload_of(record), record.withdrawn_kind);
  }
  if (2 * head_ < waiting_.size()) return;
  const std::size_t passed_bytes = head_ < waiting_.size() ? waiting_[head_].offset : bytes_.size();
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(passed_bytes));
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(head_));
  for (Waiting& record : waiting_) record.offset -= passed_bytes;
  first_ += std::exchange(head_, 0);
}

void Outcomes::pass_on(std::uint8_t kind, events::Bytes payload, std::uint8_t withdrawn_kind) {
  withdrawn_kind_ = withdrawn_kind;
  next_.record(kind, payload);
}

}  // namespace graphlint::trace
