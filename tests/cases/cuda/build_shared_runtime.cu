// With the runtime as a shared library, a query inside the capture breaks it.
// expect: illegal-call-in-capture
// link: -cudart shared
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);

  cudaGraph_t graph = nullptr;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add_one<<<1, kCount, 0, stream>>>(in, out);
  if (bug) TRY(cudaStreamQuery(stream));  // cause
  TRY(cudaStreamEndCapture(stream, &graph));
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 2);
}
