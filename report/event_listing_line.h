// One event's line, in text or in JSON. Values are given in order, each after its key unless it is in a list.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "report/place.h"

namespace graphlint::report {

class EventLine {
 public:
  struct Heading {
    std::uint64_t index = 0;                // of the record in its trace, from 1
    std::uint32_t process = 0, thread = 0;  // 0 outside any
    std::string_view rank, kind;
    std::uint32_t id = 0;  // by which later events refer to a definition
  };

  // A call, or a stack alone.
  struct Origin {
    std::string name, entry_point;
    std::uint32_t stack = 0;
    const Place* location = nullptr;
    std::vector<const Place*> frames;  // innermost first; empty unless they were asked for
  };

  virtual ~EventLine() = default;

  virtual void begin(const Heading& heading) = 0;
  virtual std::string end() = 0;

  virtual void key(std::string_view name) = 0;
  virtual void open(char bracket) = 0;  // '{' or '['
  virtual void close(char bracket) = 0;

  virtual void none() = 0;
  virtual void literal(std::string_view number_or_truth) = 0;
  virtual void text(std::string_view any_bytes) = 0;
  virtual void origin(const Origin& origin) = 0;
};

std::unique_ptr<EventLine> make_text_event_line();
std::unique_ptr<EventLine> make_json_event_line();

}  // namespace graphlint::report
