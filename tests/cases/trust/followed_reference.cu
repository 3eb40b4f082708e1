// A kernel takes a functor by reference, and this one has a member to read.
// expect: host-pointer-in-kernel
#include "../cuda/setup.cuh"

struct Scale {
  int factor;
  __device__ int operator()(int value) const { return factor * value; }
};

template <class Operation>
__global__ void apply(int* data, const Operation& operation) {
  data[threadIdx.x] = operation(data[threadIdx.x]);
}

int main(int argc, char** argv) {
  cudaStream_t stream = new_stream();
  int* data = new_array(4);
  Scale on_stack{2}, *pinned = nullptr;
  TRY(cudaMallocHost(&pinned, sizeof *pinned));
  *pinned = on_stack;
  const Scale& scale = wants_bug(argc, argv) ? on_stack : *pinned;
  cudaGraph_t graph = capture(stream, [&] {
    apply<<<1, kCount, 0, stream>>>(data, scale);  // cause
  });
  replay(instantiate(graph), stream);
  return verdict(first_of(data) == 8);
}
