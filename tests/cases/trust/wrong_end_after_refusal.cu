// A capture survives one refused call, and is later ended on the stream that it forked.
// expect: abandoned-capture
#include "../cuda/case.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t origin, side;
  cudaEvent_t forked, joined;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  int* out;
  cudaStreamCreateWithFlags(&origin, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaEventCreate(&forked);
  cudaEventCreate(&joined);
  cudaMalloc(&out, kBytes);

  TRY(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));  // cause
  cudaStreamEndCapture(side, &graph);  // graphlint: ignore[graph-call-failed] ends an earlier capture, if there is one
  TRY(cudaEventRecord(forked, origin));
  TRY(cudaStreamWaitEvent(side, forked));
  fill<<<1, kCount, 0, side>>>(out, 3);
  TRY(cudaEventRecord(joined, side));
  TRY(cudaStreamWaitEvent(origin, joined));
  if (bug) TRY(cudaStreamEndCapture(side, &graph));
  TRY(cudaStreamEndCapture(origin, &graph));
  if (graph == nullptr) return verdict(false);
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphLaunch(exec, origin));
  return verdict(first_of(out) == 3);
}
