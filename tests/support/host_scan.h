// What scan.cu does with a grid of blocks, done by one thread of the host.
#pragma once

#include <algorithm>

#include "recorder/probes/values/scan.h"

namespace graphlint::recorder::values {

inline void scan_on_host(const Job* jobs, const Run& run, Slot* slots) {
  for (std::uint32_t slot = run.first_slot; slot < run.end_slot; ++slot) {
    const Job& job = job_of_slot(jobs, run, slot);
    Sums sums;
    for (unsigned thread = 0; thread < std::min(kThreads, job.part_size); ++thread)
      add(sums, sum_part(job, slot - job.first_slot, thread));
    const Slot packed = pack(sums);
    for (std::size_t word = 0; word < std::size(packed.words); ++word)
      __atomic_store_n(&slots[slot].words[word], packed.words[word], __ATOMIC_RELEASE);
  }
}

}  // namespace graphlint::recorder::values
