#include "recorder/probes/additions.h"

#include <algorithm>

#include "recorder/core/session.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::probes {

Additions::~Additions() {
  for (const Added& added : added_) {
    if (commands().remove_node(added.node) != CUDA_SUCCESS)
      report_blind_spot("a probe's nodes could not be removed from a graph, where the program can see them",
                        Loss::kIncomplete);
  }
}

CUgraphNode Additions::add(const Place& place, CUfunction kernel, std::initializer_list<std::uint64_t> arguments) {
  if (result_ != CUDA_SUCCESS) return nullptr;
  std::vector<void*> pointers;
  for (const std::uint64_t& argument : arguments) pointers.push_back(const_cast<std::uint64_t*>(&argument));
  CUDA_KERNEL_NODE_PARAMS_v2 params{};
  params.func = kernel;
  params.gridDimX = params.gridDimY = params.gridDimZ = params.blockDimX = params.blockDimY = params.blockDimZ = 1;
  params.kernelParams = pointers.data();

  CUgraphNode node = nullptr;
  result_ = commands().add_kernel_node(&node, place.graph, place.after.empty() ? nullptr : place.after.data(),
                                       place.after.size(), &params);
  if (result_ != CUDA_SUCCESS) return nullptr;
  added_.push_back({node, place.subject});
  if (place.before != nullptr) result_ = commands().add_edges(place.graph, &node, &place.before, nullptr, 1);
  return node;
}

CUgraphNode Additions::subject_of(CUgraphNode node) const {
  const auto found = std::ranges::find(added_, node, &Added::node);
  return found != added_.end() ? found->subject : node;
}

}  // namespace graphlint::recorder::probes
