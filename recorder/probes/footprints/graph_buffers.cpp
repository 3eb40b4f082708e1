#include "recorder/probes/footprints/graph_buffers.h"

#include <algorithm>
#include <unordered_set>

#include "recorder/core/process_state.h"
#include "recorder/driver/allocations.h"
#include "recorder/probes/memory.h"

namespace graphlint::recorder::footprints {
namespace {

struct GraphBuffers {
  std::unordered_set<events::Address> begins;

  void add(events::Address address) {
    if (const events::Address begin = is_near_allocation(address) ? probes::locked::buffer_around(address) : 0)
      begins.insert(begin);
  }
};

}  // namespace

void note_graph_buffers(const events::Operation& node) {
  const std::lock_guard lock(recorder_mutex());
  GraphBuffers& buffers = process_state<GraphBuffers>();
  for (const events::Region& region : node.regions) buffers.add(region.address);
  events::Address word = 0;
  for (std::size_t offset = 0; offset + sizeof word <= node.parameters.size(); offset += sizeof word) {
    std::memcpy(&word, node.parameters.data() + offset, sizeof word);
    buffers.add(word);
  }
}

void note_graph_buffers(const events::FootprintsSeen& launch) {
  const std::lock_guard lock(recorder_mutex());
  for (const events::KernelFootprint& kernel : launch.kernels) {
    for (const events::LoadedAddress& loaded : kernel.addresses) process_state<GraphBuffers>().add(loaded.value);
  }
}

void forget_graph_buffer(events::Address begin) {
  const std::lock_guard lock(recorder_mutex());
  process_state<GraphBuffers>().begins.erase(begin);
}

bool points_at_graph_buffer(const KernelLaunch& launch) {
  events::KernelLaunched arguments;
  collect_arguments(layout_of(launch.kernel), launch, arguments);
  const std::lock_guard lock(recorder_mutex());
  return std::ranges::any_of(arguments.words, [](events::KernelLaunched::Word word) {
    return process_state<GraphBuffers>().begins.contains(probes::locked::buffer_around(word.value));
  });
}

}  // namespace graphlint::recorder::footprints
