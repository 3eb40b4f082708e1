// A picture before it is laid out. Its text is plain and unescaped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"

namespace graphlint::dot {

// Each differs from the others in shape or outline, so that none needs its colour.
enum class Look : std::uint8_t {
  kHeading,
  kKernel,
  kOtherNode,
  kDisabled,
  kFold,
  kFaulty,
  kFaultyFold,
  kStaleBuffer,
  kOutsideWork,
  kBreakingCall,
  kAdded,
  kRemoved,
  kChanged,
};

enum class LinkLook : std::uint8_t { kDependency, kProgrammatic, kEnters, kMissing, kFault, kAdded, kRemoved, kSpacer };

struct Line {
  enum class Tone : std::uint8_t { kQuiet, kTitle, kAlarm, kPlain };
  std::string text;
  Tone tone = Tone::kQuiet;
};

using ClusterIndex = std::optional<std::size_t>;

struct Box {
  Look look{};
  std::vector<Line> lines{};
  std::string tooltip{};
  ClusterIndex cluster{};
  std::vector<const model::Node*> nodes{};  // that it stands for
};

struct Link {
  std::size_t from = 0, to = 0;
  LinkLook look = LinkLook::kDependency;
  std::string label{};
  ClusterIndex leaves{};  // it starts at this cluster's edge
  bool climbs = false;    // from the foot of one column to the top of the next

  [[nodiscard]] std::size_t upper() const { return climbs ? to : from; }
  [[nodiscard]] std::size_t lower() const { return climbs ? from : to; }
};

struct Cluster {
  std::string label;
  ClusterIndex parent{};
};

struct Diagram {
  std::vector<Box> boxes;  // in SVG, each has the id "box" and its index
  std::vector<Link> links;
  std::vector<Cluster> clusters;  // parents first
};

}  // namespace graphlint::dot
