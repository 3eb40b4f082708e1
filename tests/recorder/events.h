// The records of a recording, for tests of what the recorder writes.
#pragma once

#include <string>
#include <vector>

#include "trace/reader.h"

namespace graphlint::test {

class Events : public trace::RecordSink {
 public:
  struct Record {
    std::uint8_t kind;
    std::vector<std::uint8_t> payload;

    template <class Event>
    [[nodiscard]] bool is() const {
      return kind == Event::kKind;
    }
    template <class Event>
    [[nodiscard]] Event as() const {
      Event event;
      trace::decode(payload, event);
      return event;
    }
  };

  explicit Events(const trace::Path& recording) { trace::read_trace(recording, {}, *this); }

  template <class Event>
  [[nodiscard]] std::vector<Event> all() const {
    std::vector<Event> found;
    for (const Record& record : records_) {
      if (record.is<Event>()) found.push_back(record.as<Event>());
    }
    return found;
  }

  // In order, and without all the others.
  template <class... Kinds>
  [[nodiscard]] std::vector<Record> only() const {
    std::vector<Record> found = records_;
    std::erase_if(found, [](const Record& record) { return !(record.is<Kinds>() || ...); });
    return found;
  }

  template <class... Kinds>
  [[nodiscard]] std::vector<Record> without() const {
    std::vector<Record> found = records_;
    std::erase_if(found, [](const Record& record) { return (record.is<Kinds>() || ...); });
    return found;
  }

  // Only for a recording of one process.
  [[nodiscard]] std::string name(events::NameId id) const {
    return id != events::NameId::kNone ? all<events::NameDefined>().at(static_cast<std::size_t>(id) - 1).text : "";
  }

  [[nodiscard]] std::string blind_spots() const {
    std::string texts;
    for (const events::BlindSpot& spot : all<events::BlindSpot>()) texts += spot.text + "\n";
    return texts;
  }

 private:
  void record(std::uint8_t kind, events::Bytes payload) override {
    records_.push_back({kind, {payload.begin(), payload.end()}});
  }

  std::vector<Record> records_;
};

}  // namespace graphlint::test
