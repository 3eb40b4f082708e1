#include "report/event_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "analyzers/describe.h"
#include "model/symbols.h"
#include "model/text_match.h"
#include "report/event_listing_line.h"
#include "report/event_listing_names.h"
#include "report/place.h"

namespace graphlint::report {
namespace {

constexpr const char* kUnknownKind = "unknown";

// Addresses and sizes have one type, so the field's name decides.
bool is_amount(std::string_view field) {
  return std::ranges::any_of(
      model::Words{"size", "width", "height", "depth", "pitch", "offset", "count", "bytes", "sizes", "strides", "call"},
      [field](std::string_view word) { return field.ends_with(word); });
}

bool is_binary(std::string_view field) { return model::is_any(field, {"parameters", "build_id"}); }

std::string hex_digits_of(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  for (const unsigned char byte : bytes) (digits += kDigits[byte >> 4U]) += kDigits[byte & 15U];
  return digits;
}

// Writes the fields of one process's events, with what their ids stand for.
class FieldWriter {
 public:
  FieldWriter(EventLine& line, const EventListing::Options& options, const Sources& sources)
      : line_(line), options_(options), sources_(sources) {}

  // Each returns the id that the event defines, or 0.
  std::uint32_t define(const events::NameDefined& name) { return symbols_.define(name), ++names_; }
  std::uint32_t define(const events::FrameDefined& frame) {
    return symbols_.define(frame, options_.user_code), ++frames_;
  }
  std::uint32_t define(const events::StackDefined& stack) { return symbols_.define(stack), ++stacks_; }
  std::uint32_t define(const events::KernelDefined& kernel) { return symbols_.define(kernel), ++kernels_; }
  std::uint32_t define(const events::ContextDefined& /*context*/) { return ++contexts_; }
  std::uint32_t define(const events::OperatorDefined& op) { return symbols_.define(op), ++operators_; }
  std::uint32_t define(const events::LayoutDefined& layout) { return symbols_.define(layout), ++layouts_; }
  static std::uint32_t define(const auto& /*event*/) { return 0; }

  template <events::Composite Record>
  void write_fields(const Record& record) {
    const std::string* name = declared::field_names<Record>().data();
    std::apply([&](const auto&... field) { ((line_.key(*name), write(field, *name++)), ...); }, record.fields());
  }

 private:
  template <events::Composite Record>
  void write(const Record& record, std::string_view /*field*/) {
    line_.open('{');
    write_fields(record);
    line_.close('}');
  }

  template <class Item>
  void write(const std::vector<Item>& items, std::string_view field) {
    line_.open('[');
    for (const Item& item : items) write(item, field);
    line_.close(']');
  }

  void write(const std::string& value, std::string_view field) {
    line_.text(is_binary(field) ? hex_digits_of(value) : value);
  }

  template <events::Scalar Value>
  void write(Value value, std::string_view field) {
    const auto number = static_cast<std::uint64_t>(value);
    if constexpr (std::is_same_v<Value, bool>) {
      line_.literal(value ? "true" : "false");
    } else if constexpr (std::is_integral_v<Value>) {
      if (sizeof value == sizeof(events::Address) && !is_amount(field)) return write_hex(number);
      line_.literal(std::to_string(value));
    } else if constexpr (sizeof value == 1) {
      write_enumerator(number, declared::enumerator_names<Value, 256>());
    } else if constexpr (std::is_same_v<Value, events::Result>) {
      write_enumerator(number, declared::enumerator_names<Value, 1000>());  // CUresult ends at 999
    } else {
      write_id(number, declared::enumerator_names<Value, 8>(), sizeof value == sizeof(events::Address));
    }
  }

  void write_hex(std::uint64_t number) { line_.text(fmt::format("{:#x}", number)); }

  void write_enumerator(std::uint64_t number, const std::vector<std::string>& names) {
    line_.text(number < names.size() && !names[number].empty() ? names[number] : std::to_string(number));
  }

  void write_id(std::uint64_t number, const std::vector<std::string>& names, bool is_handle) {
    const std::string_view name = number < names.size() ? std::string_view(names[number]) : "";
    if (name == "none") return line_.none();
    if (!name.empty()) return line_.text(name);
    is_handle ? write_hex(number) : line_.literal(std::to_string(number));
  }

  void write(events::NameId id, std::string_view /*field*/) {
    const std::string* name = symbols_.find(id);
    name != nullptr ? line_.text(*name) : line_.none();
  }

  void write(events::KernelId id, std::string_view /*field*/) {
    const model::Kernel* kernel = symbols_.find(id);
    kernel != nullptr ? line_.text(options_.as_json ? kernel->full_name : analyzers::name_of(*kernel)) : line_.none();
  }

  void write(events::OperatorId id, std::string_view /*field*/) {
    const model::Operator* op = symbols_.find(id);
    op != nullptr ? line_.text(op->name) : line_.none();
  }

  void write(events::StackId id, std::string_view field) {
    id != events::StackId::kNone ? write(events::Call{.stack = id}, field) : line_.none();
  }

  void write(const events::Call& recorded, std::string_view /*field*/) {
    const model::Call call{.entry_point = symbols_.find(recorded.name), .stack = symbols_.find(recorded.stack)};
    EventLine::Origin origin{.name = call.name(),
                             .entry_point = call.entry_point != nullptr ? *call.entry_point : "",
                             .stack = static_cast<std::uint32_t>(recorded.stack)};
    if (const model::Frame* location = call.location()) origin.location = &place(*location);
    if (options_.with_stacks) {
      for (const model::Frame* frame : frames_of(call)) origin.frames.push_back(&place(*frame));
    }
    line_.origin(origin);
  }

  const Place& place(const model::Frame& frame) {
    const auto [entry, is_new] = places_.try_emplace(&frame);
    if (is_new) entry->second = place_of(frame, sources_);
    return entry->second;
  }

  EventLine& line_;
  const EventListing::Options& options_;
  const Sources& sources_;
  model::Symbols symbols_;
  std::unordered_map<const model::Frame*, Place> places_;
  std::uint32_t names_ = 0, frames_ = 0, stacks_ = 0, kernels_ = 0, contexts_ = 0, operators_ = 0, layouts_ = 0;
};

}  // namespace

class EventListing::Handler {
 public:
  Handler(Options options, const Sources& sources, Print print)
      : options_(std::move(options)), sources_(sources), print_(std::move(print)) {}

  void record(std::uint8_t kind, events::Bytes payload) {
    ++heading_.index;
    heading_.kind = {};
    dispatcher_.dispatch(*this, kind, payload);
    if (!heading_.kind.empty() || !begin_line(kUnknownKind, 0)) return;
    line_->key("number");
    line_->literal(std::to_string(kind));
    line_->key("payload");
    line_->text(hex_digits_of({reinterpret_cast<const char*>(payload.data()), payload.size()}));
    print_(line_->end());
  }

  template <class Event>
  void apply(const Event& event) {
    follow(event);
    if (begin_line(declared::type_name<Event>(), fields_->define(event))) {
      fields_->write_fields(event);
      print_(line_->end());
    }
    if constexpr (std::is_same_v<Event, events::ProcessEnded>)
      heading_ = {.index = heading_.index, .kind = heading_.kind};
  }

  [[nodiscard]] std::vector<std::string> gaps() const {
    std::vector<std::string> gaps;
    if (unfinished_ != 0)
      gaps.push_back(fmt::format("the log of {} stops early", analyzers::count_of(unfinished_, "process")));
    if (!has_ended_)
      gaps.push_back(fmt::format("the file was cut off after {}", analyzers::count_of(heading_.index, "event")));
    return gaps;
  }

  [[nodiscard]] bool has_wanted_process() const { return has_wanted_process_; }

 private:
  void follow(const events::ProcessStarted& started) {
    fields_ = std::make_unique<FieldWriter>(*line_, options_, sources_);
    rank_ = started.rank;
    heading_ = {.index = heading_.index, .process = ++processes_, .rank = rank_};
    has_wanted_process_ |= is_in_wanted_process();
  }
  void follow(const events::Switched& switched) { heading_.thread = static_cast<std::uint32_t>(switched.thread); }
  void follow(const events::ProcessEnded& ended) {
    heading_.thread = 0;
    if (ended.how != events::ProcessEnded::How::kFinished && !ended.stopped_by_job && is_in_wanted_process())
      ++unfinished_;
  }
  void follow(const events::TraceEnded& /*ended*/) { has_ended_ = true; }
  static void follow(const auto& /*event*/) {}

  [[nodiscard]] bool is_in_wanted_process() const {
    return (options_.process == 0 || options_.process == heading_.process) &&
           (options_.rank.empty() || options_.rank == heading_.rank);
  }

  // False if the event is not wanted.
  bool begin_line(std::string_view kind, std::uint32_t id) {
    heading_.kind = kind;
    heading_.id = id;
    if (!is_in_wanted_process() || (!options_.kinds.empty() && !options_.kinds.contains(kind))) return false;
    line_->begin(heading_);
    return true;
  }

  const Options options_;
  const Sources& sources_;
  const Print print_;
  const std::unique_ptr<EventLine> line_ = options_.as_json ? make_json_event_line() : make_text_event_line();
  std::unique_ptr<FieldWriter> fields_ = std::make_unique<FieldWriter>(*line_, options_, sources_);
  trace::Dispatcher<Handler> dispatcher_;
  EventLine::Heading heading_;
  std::string rank_;
  std::uint32_t processes_ = 0, unfinished_ = 0;
  bool has_ended_ = false, has_wanted_process_ = options_.process == 0 && options_.rank.empty();
};

std::vector<std::string> event_kinds() {
  return []<class... Event>(const std::tuple<Event...>* /*all*/) {
    const std::array names{declared::type_name<Event>().c_str()..., kUnknownKind};
    return std::vector<std::string>(names.begin(), names.end());
  }(static_cast<const events::AllEvents*>(nullptr));
}

EventListing::EventListing(const Options& options, const Sources& sources, Print print)
    : handler_(std::make_unique<Handler>(options, sources, std::move(print))) {}
EventListing::~EventListing() = default;

void EventListing::record(std::uint8_t kind, events::Bytes payload) { handler_->record(kind, payload); }
std::vector<std::string> EventListing::gaps() const { return handler_->gaps(); }
bool EventListing::has_wanted_process() const { return handler_->has_wanted_process(); }

}  // namespace graphlint::report
