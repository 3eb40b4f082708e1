// Eight streams each clear a slice, and the copy of the whole array waits for only seven of them.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr int kBranches = 8, kSlice = kCount / kBranches;
  cudaStream_t stream = new_stream(), branches[kBranches];
  for (cudaStream_t& branch : branches) branch = new_stream();
  int *data = new_array(1), *out = new_array(1);

  cudaGraph_t graph = capture(stream, [&] {
    for (int index = 0; index < kBranches; ++index) {
      run_after(branches[index], stream);
      TRY(cudaMemsetAsync(data + index * kSlice, 0, kSlice * sizeof(int), branches[index]));
    }
    for (int index = bug ? 1 : 0; index < kBranches; ++index) run_after(stream, branches[index]);
    add_one<<<1, 1, 0, stream>>>(out, out);
    TRY(cudaMemcpyAsync(out, data, kBytes, cudaMemcpyDefault, stream));  // cause
    run_after(stream, branches[0]);
  });
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 0);
}
