#include "recorder/probes/additions.h"

#include <algorithm>

#include "recorder/core/flat_map.h"
#include "recorder/core/session.h"
#include "recorder/driver/hidden_nodes.h"
#include "recorder/probes/loading.h"

namespace graphlint::recorder::probes {
namespace {

struct Idle {
  CUfunction kernel = nullptr;
  CUresult result = CUDA_SUCCESS;
};

Idle load_idle() {
  Module module(R"(
.version 7.0
.target sm_52
.address_size 64

.visible .entry graphlint_idle(.param .u64 shape, .param .u64 place) { ret; }
)");
  const Idle idle{module.find("graphlint_idle"), module.result()};
  if (idle.result == CUDA_SUCCESS) hide_nodes_of(idle.kernel);
  return idle;
}

class NodeParams : public CUDA_KERNEL_NODE_PARAMS_v2 {
 public:
  explicit NodeParams(const KernelCall& call) : CUDA_KERNEL_NODE_PARAMS_v2{} {
    for (const std::uint64_t& argument : call.arguments) pointers_.push_back(const_cast<std::uint64_t*>(&argument));
    func = call.kernel;
    gridDimX = call.blocks;
    blockDimX = call.threads;
    gridDimY = gridDimZ = blockDimY = blockDimZ = 1;
    kernelParams = pointers_.data();
  }

 private:
  std::vector<void*> pointers_;
};

CUresult set(CUgraphNode node, const KernelCall& call) {
  const NodeParams params(call);
  return commands().set_kernel_node(node, &params);
}

std::uint64_t shape_of(const Outline& outline) {
  std::uint64_t shape = address_of(outline.graph);
  for (const Outline::Node& node : outline.nodes) {
    shape = mix_hash(shape, address_of(node.handle));
    for (const std::size_t earlier : node.dependencies) shape = mix_hash(shape, earlier);
    for (const Outline& inner : node.inner) shape = mix_hash(shape, shape_of(inner));
  }
  return shape;
}

}  // namespace

Additions::Additions(const Outline& outline) {
  if (!outline.has_memory_nodes) return;
  const Idle idle = once_for_current_context(load_idle);
  idle_ = idle.kernel;
  result_ = idle.result;
  shape_ = shape_of(outline);
  for (const auto& [node, tag] : outline.hidden) {
    if (tag[0] == shape_) left_before_[tag[1]] = node;
  }
}

Additions::~Additions() {
  for (std::size_t place = 0; place < added_.size(); ++place) {
    CUgraphNode node = added_[place].node;
    if ((idle_ != nullptr ? set(node, {idle_, {shape_, place}}) : commands().remove_node(node)) != CUDA_SUCCESS)
      report_blind_spot("a probe's nodes could not be removed from a graph, where the program can see them",
                        Loss::kIncomplete);
  }
}

CUgraphNode Additions::add(const Place& place, const KernelCall& call) {
  if (result_ != CUDA_SUCCESS) return nullptr;
  if (const auto left = left_before_.find(added_.size()); left != left_before_.end()) {
    result_ = set(left->second, call);
    return added_.emplace_back(Added{left->second, place.subject}).node;
  }
  const NodeParams params(call);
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
