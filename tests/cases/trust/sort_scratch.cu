// A sort's cached scratch is outgrown in mid-capture. Its release waits for the capture's end, but not for the graph's.
// expect: stale-address
#include "../cuda/case.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <vector>

constexpr int kFew = 50 * kCount, kMany = 2000 * kCount;

__global__ void descending(int* keys) { keys[blockIdx.x * blockDim.x + threadIdx.x] = kMany - blockIdx.x; }

struct Sorter {
  cudaStream_t stream;
  void* scratch = nullptr;
  size_t capacity = 0;
  std::vector<void*> outgrown;

  void sort(const int* keys, int* sorted, int count) {
    size_t needed = 0;
    TRY(cub::DeviceRadixSort::SortKeys(nullptr, needed, keys, sorted, count, 0, 32, stream));
    if (needed > capacity) {
      if (scratch != nullptr) outgrown.push_back(scratch);
      TRY(cudaMallocAsync(&scratch, capacity = needed, stream));
    }
    TRY(cub::DeviceRadixSort::SortKeys(scratch, needed, keys, sorted, count, 0, 32, stream));
  }

  void release_outgrown() {
    for (void* old : outgrown) TRY(cudaFreeAsync(old, stream));  // cause
    outgrown.clear();
  }
};

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  int *keys, *sorted;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int** buffer : {&keys, &sorted}) cudaMalloc(buffer, kMany * sizeof(int));
  descending<<<kMany / kCount, kCount, 0, stream>>>(keys);
  Sorter sorter{stream};
  sorter.sort(keys, sorted, bug ? kFew : kMany);

  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  sorter.sort(keys, sorted, kFew);
  sorter.sort(keys, sorted, kMany);
  TRY(cudaStreamEndCapture(stream, &graph));
  sorter.release_outgrown();
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaStreamSynchronize(stream));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(sorted) == kMany - kMany / kCount + 1);
}
