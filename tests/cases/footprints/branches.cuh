// Shared by the cases with parallel branches.
#pragma once
#include "case.cuh"

// Both streams are being captured from its making until `finish`, and nothing orders the two.
struct Branches {
  cudaStream_t main, side;
  cudaEvent_t fork, join;

  Branches() {
    for (cudaStream_t* one : {&main, &side}) cudaStreamCreateWithFlags(one, cudaStreamNonBlocking);
    for (cudaEvent_t* one : {&fork, &join}) cudaEventCreateWithFlags(one, cudaEventDisableTiming);
    TRY(cudaDeviceSynchronize());
    TRY(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    TRY(cudaEventRecord(fork, main));
    TRY(cudaStreamWaitEvent(side, fork));
  }

  void meet() const {
    TRY(cudaEventRecord(join, side));
    TRY(cudaStreamWaitEvent(main, join));
  }

  cudaGraphExec_t finish() const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t exec = nullptr;
    meet();
    TRY(cudaStreamEndCapture(main, &graph));
    TRY(cudaGraphInstantiate(&exec, graph, 0));
    TRY(cudaGraphDestroy(graph));
    return exec;
  }
};

template <class Work>
cudaGraphExec_t graph_of(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  work();
  TRY(cudaStreamEndCapture(stream, &graph));
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphDestroy(graph));
  return exec;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

inline int* new_zeros(size_t count = kCount) {
  int* array = nullptr;
  TRY(cudaMalloc(&array, count * sizeof(int)));
  TRY(cudaMemset(array, 0, count * sizeof(int)));
  TRY(cudaDeviceSynchronize());
  return array;
}
