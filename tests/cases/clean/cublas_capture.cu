// cuBLAS is first called inside a capture, and then captured again with a workspace of the program's own.
// link: -lcublas -O2
#include <cublas_v2.h>

#include "setup.cuh"

constexpr int kSide = 256, kCells = kSide * kSide;

static void note(cublasStatus_t status) { require(status == CUBLAS_STATUS_SUCCESS); }

__global__ void set_ones(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void round_down(const float* value, int* out) { *out = *value; }

// The scalars are read at the call, so their frame may return before the replay.
__attribute__((noinline)) static void square(cublasHandle_t blas, const float* matrix, float* product) {
  const float one = 1, zero = 0;
  TRY(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, matrix, kSide, matrix, kSide, &zero,
                  product, kSide));
}

int main() {
  constexpr size_t kWorkspaceBytes = 32 << 20;
  cudaStream_t stream = new_stream();
  float *matrix, *product, *dot;
  void* workspace;
  for (float** buffer : {&matrix, &product, &dot}) TRY(cudaMalloc(buffer, kCells * sizeof(float)));
  TRY(cudaMalloc(&workspace, kWorkspaceBytes));
  int* out = new_array(0);
  cublasHandle_t blas;
  TRY(cublasCreate(&blas));
  TRY(cublasSetStream(blas, stream));

  const auto cold = [&] {
    set_ones<<<kSide, kSide, 0, stream>>>(matrix);
    square(blas, matrix, product);
    round_down<<<1, 1, 0, stream>>>(product, out);
  };
  cudaGraphExec_t first = instantiate(capture(stream, cold, cudaStreamCaptureModeRelaxed));
  for (int step = 0; step < 3; ++step) TRY(cudaGraphLaunch(first, stream));
  require(first_of(out) == kSide);

  TRY(cublasSetWorkspace(blas, workspace, kWorkspaceBytes));
  const auto with_dot = [&] {
    square(blas, matrix, product);
    TRY(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    TRY(cublasSdot(blas, kSide, matrix, 1, product, 1, dot));
    TRY(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
    round_down<<<1, 1, 0, stream>>>(dot, out);
  };
  with_dot();
  cudaGraphExec_t second = instantiate(capture(stream, with_dot));
  for (cudaGraphExec_t exec : {second, first, second}) TRY(cudaGraphLaunch(exec, stream));
  const int result = first_of(out);
  TRY(cublasDestroy(blas));
  return verdict(result == kCells);
}
