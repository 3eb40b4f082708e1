// Keeps every graph of a process, with its memory, for the commands that list, draw or compare graphs.
#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "analyzers/analysis.h"
#include "model/observer.h"

namespace graphlint::analyzers {

class Catalogue final : public model::Observer {
 public:
  void on_work(const model::Work& work) override;
  void on_wait(const model::Call& call) override { upkeep_.on_wait(call); }
  void on_capture_closed(const model::Capture& capture) override;
  void on_graph_retired(const model::Graph& graph) override;
  void on_launch(const model::Launch& launch) override;
  void on_executable_retired(const model::Executable& executable, bool destroyed) override;

  std::vector<GraphRecord> take();

 private:
  struct Entry {
    GraphRecord record;
    std::uint64_t first_launch = 0, last_launch = 0;  // serials
    model::Call last_launch_call;
    bool shows_a_launched_executable = false;
    std::unordered_map<std::uint64_t, std::uint64_t> first_refresh;  // by allocation number
  };

  // What has been done to one allocation outside any graph.
  struct Traffic {
    std::weak_ptr<const model::Allocation> allocation;
    std::optional<model::Worker> last_writer;
    std::uint64_t last_read = 0;
    std::vector<Entry*> awaiting_refresh;
    std::uint64_t last_certain_write = 0;

    // The graphs launched last, so one is always another. A use of unknown direction makes a possible writer only.
    std::array<const Entry*, 2> writers{}, possible_writers{}, readers{};
  };

  Traffic& traffic_of(const model::AllocationRef& allocation);
  void list_buffers(Entry& entry);
  void mark_buffers(Entry& entry);

  std::map<std::uint32_t, Entry> entries_;
  std::unordered_map<std::uint64_t, Traffic> traffic_;
  UpkeepMeter upkeep_;
  std::size_t next_sweep_ = 0;
};

}  // namespace graphlint::analyzers
