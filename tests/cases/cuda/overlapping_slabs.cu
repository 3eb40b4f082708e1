// Two 3D copy nodes fill the front and back of a volume, and both write its middle slice.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr size_t kRowBytes = 64, kRows = 8, kSlices = 8;
  cudaStream_t stream = new_stream();
  int *volume = new_array(0), *ones = new_array(1), *twos = new_array(2);
  const auto slab = [&](int* source, size_t first_slice) {
    cudaMemcpy3DParms copy{};
    copy.srcPtr = make_cudaPitchedPtr(source, kRowBytes, kRowBytes, kRows);
    copy.dstPtr = make_cudaPitchedPtr(volume, kRowBytes, kRowBytes, kRows);
    copy.dstPos = make_cudaPos(0, 0, first_slice);
    copy.extent = make_cudaExtent(kRowBytes / 2, kRows / 2, kSlices / 2);
    copy.kind = cudaMemcpyDeviceToDevice;
    return copy;
  };
  const cudaMemcpy3DParms front = slab(ones, 0), back = slab(twos, bug ? kSlices / 2 - 1 : kSlices / 2);

  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node;
  TRY(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &front));
  TRY(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &back));  // cause
  replay(instantiate(graph), stream);
  constexpr int kSliceCount = kCount / kSlices;
  return verdict(first_of(volume + 3 * kSliceCount) == 1 && first_of(volume + 7 * kSliceCount) == 2);
}
