// The values probe's kernels. scripts/make-ptx turns them into scan_ptx.inc, so that building needs no nvcc.
#include "recorder/probes/values/scan.h"

namespace graphlint::recorder::values {

__device__ Header headers[kMostPlans];

constexpr unsigned kLanes = 32, kWarps = kThreads / kLanes;

// Lane 0 gets the total of the first `lanes`.
GRAPHLINT_ANYWHERE void add_lanes(Sums& sums, unsigned lanes) {
  GRAPHLINT_UNROLL
  for (unsigned distance = lanes / 2; distance != 0; distance /= 2) {
    const auto fetch = [distance](auto value) { return __shfl_down_sync(UINT32_MAX, value, distance); };
    add(sums, {fetch(sums.hash),
               fetch(sums.first_nan),
               fetch(sums.has_infinity),
               fetch(sums.squares),
               {fetch(sums.signed_sums[0]), fetch(sums.signed_sums[1]), fetch(sums.signed_sums[2]),
                fetch(sums.signed_sums[3])}});
  }
}

GRAPHLINT_ANYWHERE void scan(const Job* jobs, Run run, Slot* slots) {
  __shared__ Slot of_warps[kWarps];
  for (std::uint32_t slot = run.first_slot + blockIdx.x; slot < run.end_slot; slot += gridDim.x) {
    const Job& job = job_of_slot(jobs, run, slot);
    Sums sums = sum_part(job, slot - job.first_slot, threadIdx.x);
    add_lanes(sums, kLanes);
    if (threadIdx.x % kLanes == 0) of_warps[threadIdx.x / kLanes] = pack(sums);
    __syncthreads();
    if (threadIdx.x < kLanes) {
      sums = unpack(of_warps[threadIdx.x % kWarps]);
      add_lanes(sums, kWarps);
      if (threadIdx.x == 0) slots[slot] = pack(sums);
    }
    __syncthreads();
  }
}

extern "C" {

__global__ void __launch_bounds__(kThreads) graphlint_scan(Slot* slots, const JobsInArguments work) {
  scan(work.jobs, work.run, slots);
}

__global__ void __launch_bounds__(kThreads) graphlint_scan_site(std::uint64_t plan, std::uint64_t site) {
  const Header header = headers[plan];
  if (header.slots == 0) return;
  Run run = reinterpret_cast<const Run*>(header.runs)[site];
  const Job* jobs = reinterpret_cast<const Job*>(header.jobs) + run.first_job;
  run.end_job -= run.first_job;
  run.first_job = 0;

  // One trip to memory, where the search and the job's fields would each take their own.
  constexpr unsigned kWordsInJob = sizeof(Job) / sizeof(std::uint64_t);
  __shared__ std::uint64_t near_jobs[kThreads];
  if (run.end_job * kWordsInJob <= kThreads) {
    if (threadIdx.x < run.end_job * kWordsInJob)
      near_jobs[threadIdx.x] = reinterpret_cast<const std::uint64_t*>(jobs)[threadIdx.x];
    __syncthreads();
    jobs = reinterpret_cast<const Job*>(near_jobs);
  }
  scan(jobs, run, reinterpret_cast<Slot*>(header.slots));
}

__global__ void graphlint_upload(std::uint64_t* to, std::uint64_t count, const Upload upload) {
  if (threadIdx.x < count) to[threadIdx.x] = upload.words[threadIdx.x];
}

__global__ void graphlint_open(std::uint64_t plan, const Header header) { headers[plan] = header; }

__global__ void graphlint_close(std::uint64_t plan, volatile std::uint64_t* done) {
  headers[plan] = {};
  __threadfence_system();
  *done = 1;
}
}

}  // namespace graphlint::recorder::values
