#include "report/html_pictures.h"

#include <utility>

#include "dot/layout_cost.h"
#include "dot/render.h"

namespace graphlint::report {
namespace {

// As pairs of a first and a last, since a fold may hold thousands.
Json runs_of(const std::set<std::size_t>& numbers) {
  Json runs = Json::array();
  for (auto next = numbers.begin(); next != numbers.end();) {
    const std::size_t first = *next;
    std::size_t last = first;
    while (++next != numbers.end() && *next == last + 1) ++last;
    runs.push_back({first, last});
  }
  return runs;
}

bool is_aside(const dot::Box& box) {
  using enum dot::Look;
  const bool is_in_legend = box.cluster.has_value();
  return !is_in_legend && (box.look == kStaleBuffer || box.look == kOutsideWork || box.look == kBreakingCall);
}

}  // namespace

bool PagePictures::is_full() const {
  constexpr std::size_t kAlwaysDrawn = 32, kMostPictures = 400, kMostBytes = 8 << 20, kMostNodesFolded = 300'000;
  return attempts_ >= kAlwaysDrawn &&
         (attempts_ >= kMostPictures || bytes_ >= kMostBytes || nodes_ >= kMostNodesFolded);
}

PagePictures::Drawn PagePictures::draw(const dot::Subject& subject) {
  if (is_full()) return {.why_not = "the page has no room for more pictures"};
  dot::Scene scene = dot::scene_of(subject);
  // The page lists the findings itself, and a heading with all of them would push the nodes out of sight.
  if (subject.findings.size() > 1) scene.heading = {{scene.heading.back().text, dot::Line::Tone::kTitle}};
  const dot::Diagram diagram = dot::compose({&scene, 1}, {});
  ++attempts_;
  nodes_ += scene.captions.numbers().size();
  if (std::string obstacle = dot::obstacle_to_layout(diagram); !obstacle.empty())
    return {.why_not = std::move(obstacle)};

  Drawn drawn{.position = rows.size()};
  Json boxes = Json::array(), asides = Json::array();
  for (std::size_t box = 0; box < diagram.boxes.size(); ++box) {
    if (is_aside(diagram.boxes[box])) asides.push_back(box);
    std::set<std::size_t> numbers;
    for (const model::Node* node : diagram.boxes[box].nodes) numbers.insert(scene.captions.numbers().at(node->id));
    if (numbers.empty()) continue;
    drawn.leading_nodes.insert(*numbers.begin());
    boxes.push_back({{"box", box}, {"runs", runs_of(numbers)}});
  }
  const std::string svg = dot::render(diagram, dot::Format::kSvg);
  bytes_ += svg.size();
  rows.push_back({{"svg", svg}, {"boxes", boxes}, {"asides", asides}});
  return drawn;
}

}  // namespace graphlint::report
