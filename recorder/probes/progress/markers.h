// `--probe progress`: an executable's markers, which say on its board which of its nodes is running.
#pragma once

#include "recorder/probes/progress/kernels.h"
#include "recorder/probes/sites.h"
#include "recorder/probes/words.h"

namespace graphlint::recorder::progress {

struct Markers {
  Kernels kernels;
  probes::WordsRef board;

  [[nodiscard]] probes::KernelCall at_start() const;
  [[nodiscard]] probes::KernelCall at(const probes::Site& site) const;
};

}  // namespace graphlint::recorder::progress
