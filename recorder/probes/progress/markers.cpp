#include "recorder/probes/progress/markers.h"

#include "recorder/probes/progress/board.h"

namespace graphlint::recorder::progress {
namespace {

using probes::Outline;

class MarkerAdder {
 public:
  MarkerAdder(const Markers& markers, std::size_t first, probes::Additions& additions)
      : kernels_(markers.kernels), board_(markers.board), additions_(additions), next_word_(kFirstNodeWord + first) {}

  // In a chain, one marker ends a node and begins the next.
  void mark(const Outline& outline, CUgraphNode start) {
    const CUdeviceptr turn = board_.device_address(next_word_), unused = board_.device_address(kUnusedWord);
    std::vector<CUdeviceptr> words;
    std::vector<CUgraphNode> ends;
    for (const Outline::Node& node : outline.nodes) {
      const CUdeviceptr word = words.emplace_back(board_.device_address(next_word_++));
      for (const Outline& inner : node.inner) mark(inner, nullptr);
      const probes::Additions::Place behind{outline.graph, {&node.handle, 1}, nullptr, node.handle};
      ends.push_back(node.is_followed_by_alone ? node.handle
                     : node.is_alone           ? additions_.add(behind, kernels_.step, {word, unused})
                                               : additions_.add(behind, kernels_.leave, {word, turn}));
    }
    for (std::size_t index = 0; index < words.size(); ++index) {
      const Outline::Node& node = outline.nodes[index];
      std::vector<CUgraphNode> after;
      for (const std::size_t earlier : node.dependencies) after.push_back(ends[earlier]);
      if (after.empty() && start != nullptr) after.push_back(start);
      const probes::Additions::Place ahead{outline.graph, after, node.handle, node.handle};
      if (node.is_alone) {
        const CUdeviceptr ended = node.previous_alone != Outline::kNone ? words[node.previous_alone] : unused;
        additions_.add(ahead, kernels_.step, {ended, words[index]});
      } else {
        additions_.add(ahead, kernels_.enter, {words[index], turn, board_.device_address(kTimeoutsWord)});
      }
    }
  }

 private:
  const Kernels& kernels_;
  const probes::SharedWords& board_;
  probes::Additions& additions_;
  std::size_t next_word_;
};

}  // namespace

void Markers::add_to_whole(const Outline& outline, probes::Additions& additions) const {
  CUgraphNode start = additions.add({outline.graph, {}}, kernels.count, {board.device_address(kLaunchesWord)});
  MarkerAdder(*this, 0, additions).mark(outline, start);
}

void Markers::add_to_child(const Outline& outline, std::size_t first, probes::Additions& additions) const {
  MarkerAdder(*this, first, additions).mark(outline, nullptr);
}

}  // namespace graphlint::recorder::progress
