// Work that is added to the program's own graph while the driver copies it, and removed again at once.
// The program's node handles thus stay valid in the executable, and it never sees what was added.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "recorder/probes/outline.h"

namespace graphlint::recorder::probes {

struct KernelCall {
  CUfunction kernel = nullptr;
  std::vector<std::uint64_t> arguments{};
  unsigned blocks = 1, threads = 1;
};

// Where CUDA refuses removals, the nodes are left idle and hidden, and serve again while the graph keeps its shape.
class Additions {
 public:
  struct Place {
    CUgraph graph;
    std::span<const CUgraphNode> after;
    CUgraphNode before = nullptr;
    CUgraphNode subject = nullptr;  // the program's node that it is there for
  };

  explicit Additions(const Outline& outline);
  Additions(const Additions&) = delete;
  Additions& operator=(const Additions&) = delete;
  ~Additions();

  // After any failure, nothing more is added.
  CUgraphNode add(const Place& place, const KernelCall& call);
  [[nodiscard]] CUresult result() const { return result_; }

  // Any other node stands for itself.
  [[nodiscard]] CUgraphNode subject_of(CUgraphNode node) const;

 private:
  struct Added {
    CUgraphNode node, subject;
  };
  std::vector<Added> added_;
  CUresult result_ = CUDA_SUCCESS;

  CUfunction idle_ = nullptr;  // only where nodes must stay
  std::uint64_t shape_ = 0;
  std::unordered_map<std::uint64_t, CUgraphNode> left_before_;  // by their place in added_
};

}  // namespace graphlint::recorder::probes
