// A cuBLAS handle still points at the warm-up stream during the capture.
// expect: escaped-work
// link: -lcublas
#include <cublas_v2.h>

#include "setup.cuh"

__global__ void set_ones(float* values) { values[threadIdx.x] = 1; }
__global__ void round_down(const float* values, int* out) { out[threadIdx.x] = values[threadIdx.x]; }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), warm_up = new_stream();
  float* values = reinterpret_cast<float*>(new_array(0));
  int* out = new_array(0);
  const float factor = 3;
  cublasHandle_t blas;
  require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
  cublasSetStream(blas, warm_up);
  cublasSscal(blas, kCount, &factor, values, 1);
  TRY(cudaDeviceSynchronize());

  cudaGraph_t graph = nullptr;
  if (!bug) cublasSetStream(blas, stream);
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  set_ones<<<1, kCount, 0, stream>>>(values);
  cublasSscal(blas, kCount, &factor, values, 1);  // cause
  round_down<<<1, kCount, 0, stream>>>(values, out);
  TRY(cudaStreamEndCapture(stream, &graph));
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 3);
}
