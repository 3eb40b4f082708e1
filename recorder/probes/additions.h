// Work that is added to the program's own graph while the driver copies it, and removed again at once.
// The program's node handles thus stay valid in the executable, and it never sees what was added.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace graphlint::recorder::probes {

class Additions {
 public:
  struct Place {
    CUgraph graph;
    std::span<const CUgraphNode> after;
    CUgraphNode before = nullptr;
    CUgraphNode subject = nullptr;  // the program's node that it is there for
  };

  Additions() = default;
  Additions(const Additions&) = delete;
  Additions& operator=(const Additions&) = delete;
  ~Additions();

  // A kernel of one thread. After any failure, nothing more is added.
  CUgraphNode add(const Place& place, CUfunction kernel, std::initializer_list<std::uint64_t> arguments);
  [[nodiscard]] CUresult result() const { return result_; }

  // Any other node stands for itself.
  [[nodiscard]] CUgraphNode subject_of(CUgraphNode node) const;

 private:
  struct Added {
    CUgraphNode node, subject;
  };
  std::vector<Added> added_;
  CUresult result_ = CUDA_SUCCESS;
};

}  // namespace graphlint::recorder::probes
