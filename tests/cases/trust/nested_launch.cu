// One graph is launched inside the capture of another.
// expect: illegal-call-in-capture
// says: cudaGraphAddChildGraphNode
#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  const auto step = [&] { add_one<<<1, kCount, 0, stream>>>(data, data); };
  cudaGraphExec_t inner = instantiate(capture(stream, step));
  cudaGraph_t outer = capture(stream, [&] {
    step();
    if (bug) TRY(cudaGraphLaunch(inner, stream));  // cause
    if (!bug) step();
  });
  replay(instantiate(outer), stream);
  return verdict(first_of(data) == 2);
}
