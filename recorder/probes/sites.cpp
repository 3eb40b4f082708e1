#include "recorder/probes/sites.h"

namespace graphlint::recorder::probes {
namespace {

class SiteFitter {
 public:
  SiteFitter(std::size_t first, std::span<const Fitter> fitters, Additions& additions)
      : fitters_(fitters), additions_(additions), next_number_(first) {}

  void fit(const Outline& outline, CUgraphNode start) {
    const std::size_t first = next_number_;
    std::vector<std::size_t> numbers;
    std::vector<CUgraphNode> ends;
    for (const Outline::Node& node : outline.nodes) {
      const std::size_t number = numbers.emplace_back(next_number_++);
      for (const Outline& inner : node.inner) fit(inner, nullptr);
      const Site site{number, Outline::kNone, node.is_alone, first};
      ends.push_back(node.is_followed_by_alone ? node.handle : add_behind(outline.graph, node.handle, site));
    }
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const Outline::Node& node = outline.nodes[index];
      std::vector<CUgraphNode> after;
      for (const std::size_t earlier : node.dependencies) after.push_back(ends[earlier]);
      if (after.empty() && start != nullptr) after.push_back(start);
      const std::size_t ended = node.previous_alone != Outline::kNone ? numbers[node.previous_alone] : Outline::kNone;
      add_ahead(outline.graph, node.handle, std::move(after), {ended, numbers[index], node.is_alone, first});
    }
  }

 private:
  CUgraphNode add_behind(CUgraph graph, CUgraphNode node, const Site& site) {
    CUgraphNode last = node;
    for (auto fitter = fitters_.rbegin(); fitter != fitters_.rend(); ++fitter)
      last = additions_.add({graph, {&last, 1}, nullptr, node}, (*fitter)(site));
    return last;
  }

  void add_ahead(CUgraph graph, CUgraphNode node, std::vector<CUgraphNode> after, const Site& site) {
    for (const Fitter& fitter : fitters_)
      after = {additions_.add({graph, after, &fitter == &fitters_.back() ? node : nullptr, node}, fitter(site))};
  }

  std::span<const Fitter> fitters_;
  Additions& additions_;
  std::size_t next_number_;
};

}  // namespace

void fit_sites(const Outline& outline, std::size_t first, CUgraphNode start, std::span<const Fitter> fitters,
               Additions& additions) {
  SiteFitter(first, fitters, additions).fit(outline, start);
}

}  // namespace graphlint::recorder::probes
