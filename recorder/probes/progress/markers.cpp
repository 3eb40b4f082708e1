#include "recorder/probes/progress/markers.h"

#include "recorder/probes/progress/board.h"

namespace graphlint::recorder::progress {

probes::KernelCall Markers::at_start() const { return {kernels.count, {board->device_address(kLaunchesWord)}}; }

probes::KernelCall Markers::at(const probes::Site& site) const {
  const auto word_of = [this](std::size_t node) {
    return board->device_address(node != probes::Outline::kNone ? kFirstNodeWord + node : kUnusedWord);
  };
  if (site.is_alone) return {kernels.step, {word_of(site.ended), word_of(site.begins)}};
  const CUdeviceptr turn = word_of(site.first_of_graph);
  if (site.begins == probes::Outline::kNone) return {kernels.leave, {word_of(site.ended), turn}};
  return {kernels.enter, {word_of(site.begins), turn, board->device_address(kTimeoutsWord)}};
}

}  // namespace graphlint::recorder::progress
