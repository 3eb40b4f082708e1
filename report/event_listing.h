// What `graphlint events` prints: a line for each record, as it arrives. Every name in it follows from the
// declarations in trace/events/, so a new event or field needs nothing here.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/user_code.h"
#include "report/sources.h"
#include "trace/records.h"

namespace graphlint::report {

// "graph-launched" for events::GraphLaunched.
std::vector<std::string> event_kinds();

// Keeps only the current process's names, stacks and kernels. It judges nothing, so it also shows what checking
// refuses.
class EventListing final : public trace::RecordSink {
 public:
  struct Options {
    bool as_json = false, with_stacks = false;
    std::set<std::string, std::less<>> kinds{};  // each of these three lets everything through if it is empty or 0
    std::uint32_t process = 0;
    std::string rank{};
    model::UserCode user_code{};
  };
  using Print = std::function<void(std::string_view lines)>;

  EventListing(const Options& options, const Sources& sources, Print print);
  ~EventListing() override;

  void record(std::uint8_t kind, events::Bytes payload) override;

  // After the last record: why events may be missing.
  [[nodiscard]] std::vector<std::string> gaps() const;

  // False if the options ask for a process that has not appeared.
  [[nodiscard]] bool has_wanted_process() const;

 private:
  class Handler;
  std::unique_ptr<Handler> handler_;
};

}  // namespace graphlint::report
