#include "recorder/probes/values/kernels.h"

#include "recorder/core/session.h"
#include "recorder/probes/loading.h"
#include "recorder/probes/words.h"

namespace graphlint::recorder::values {
namespace {

constexpr const char* kCode =
#include "recorder/probes/values/scan_ptx.inc"
    ;

Kernels load_kernels() {
  probes::Module module(kCode);
  const Kernels kernels{module.find("graphlint_scan"),   module.find("graphlint_scan_site"),
                        module.find("graphlint_upload"), module.find("graphlint_open"),
                        module.find("graphlint_close"),  module.result()};
  if (kernels.result == CUDA_SUCCESS) {
    probes::take_shared_words(1);  // so that the first chunk is pinned before any work runs
  } else {
    report_blind_spot("the values probe's kernels did not load (" + probes::name_of(kernels.result) + ")",
                      Loss::kIncomplete);
  }
  return kernels;
}

}  // namespace

Kernels kernels_of_current_context() { return probes::once_for_current_context(load_kernels); }

}  // namespace graphlint::recorder::values
