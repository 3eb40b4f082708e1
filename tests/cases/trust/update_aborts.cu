// Every step is captured again and pushed into one executable. A rare step has other nodes, and the program gives up.
// expect: update-rejected
#include "../cuda/case.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream;
  cudaGraphExec_t exec = nullptr;
  int *weights, *padding;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int** buffer : {&weights, &padding}) cudaMalloc(buffer, kBytes);
  fill<<<1, kCount, 0, stream>>>(weights, 0);

  for (int step = 0; step < 8; ++step) {
    cudaGraph_t graph = nullptr;
    TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    if (step == 5) TRY(cudaMemsetAsync(padding, 0, kBytes, stream));  // a ragged batch
    add_one<<<1, kCount, 0, stream>>>(weights, weights);
    TRY(cudaStreamEndCapture(stream, &graph));

    if (exec != nullptr) {
      cudaGraphExecUpdateResultInfo info;
      const cudaError_t status = cudaGraphExecUpdate(exec, graph, &info);  // cause
      if (status != cudaSuccess && bug) return note(status), verdict(false);
      if (status != cudaSuccess) {
        TRY(cudaGraphExecDestroy(exec));
        exec = nullptr;
      }
    }
    if (exec == nullptr) TRY(cudaGraphInstantiate(&exec, graph, 0));
    TRY(cudaGraphLaunch(exec, stream));
    TRY(cudaGraphDestroy(graph));
  }
  return verdict(first_of(weights) == 8);
}
