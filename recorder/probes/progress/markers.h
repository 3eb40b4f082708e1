// Where the markers go in a graph. It depends on nothing but the graph's shape, so that updates still match.
#pragma once

#include "recorder/probes/additions.h"
#include "recorder/probes/outline.h"
#include "recorder/probes/progress/kernels.h"
#include "recorder/probes/shared_words.h"

namespace graphlint::recorder::progress {

struct Markers {
  Kernels kernels;
  probes::SharedWords board;

  void add_to_whole(const probes::Outline& outline, probes::Additions& additions) const;

  // `first` is the number of the child graph's first node, among all of the executable's.
  void add_to_child(const probes::Outline& outline, std::size_t first, probes::Additions& additions) const;
};

}  // namespace graphlint::recorder::progress
