// A cuDNN convolution and activation are captured, and their descriptors are destroyed before the replays.
// link: -lcudnn
#include <cudnn.h>

#include "setup.cuh"

constexpr int kChannels = 4, kSide = 16;
static_assert(kChannels * kSide * kSide == kCount);

static void note(cudnnStatus_t status) { require(status == CUDNN_STATUS_SUCCESS); }

__global__ void set_all(float* values, float value) { values[threadIdx.x] = value; }
__global__ void round_nearest(const float* values, int* out) { out[threadIdx.x] = lrintf(values[threadIdx.x]); }

int main() {
  cudaStream_t stream = new_stream();
  float *image, *weights, *features;
  for (float** buffer : {&image, &weights, &features}) TRY(cudaMalloc(buffer, kBytes));
  int* out = new_array(0);
  for (float* buffer : {image, weights}) set_all<<<1, kCount, 0, stream>>>(buffer, 1);

  cudnnHandle_t dnn;
  cudnnTensorDescriptor_t shape;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  cudnnActivationDescriptor_t relu;
  TRY(cudnnCreate(&dnn));
  TRY(cudnnSetStream(dnn, stream));
  TRY(cudnnCreateTensorDescriptor(&shape));
  TRY(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, kChannels, kSide, kSide));
  TRY(cudnnCreateFilterDescriptor(&filter));
  TRY(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, kChannels, kChannels, 3, 3));
  TRY(cudnnCreateConvolutionDescriptor(&convolution));
  TRY(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  TRY(cudnnCreateActivationDescriptor(&relu));
  TRY(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, 0));
  constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  size_t workspace_bytes = 0;
  void* workspace;
  TRY(cudnnGetConvolutionForwardWorkspaceSize(dnn, shape, filter, convolution, shape, kAlgorithm, &workspace_bytes));
  TRY(cudaMalloc(&workspace, workspace_bytes + 1));

  const auto forward = [&] {
    const float one = 1, zero = 0;
    TRY(cudnnConvolutionForward(dnn, &one, shape, image, filter, weights, convolution, kAlgorithm, workspace,
                                workspace_bytes, &zero, shape, features));
    TRY(cudnnActivationForward(dnn, relu, &one, shape, features, &zero, shape, features));
    round_nearest<<<1, kCount, 0, stream>>>(features, out);
  };
  forward();
  cudaGraphExec_t exec = instantiate(capture(stream, forward));
  TRY(cudnnDestroyActivationDescriptor(relu));
  TRY(cudnnDestroyConvolutionDescriptor(convolution));
  TRY(cudnnDestroyFilterDescriptor(filter));
  TRY(cudnnDestroyTensorDescriptor(shape));

  for (int value = 1; value <= 3; ++value) {
    set_all<<<1, kCount, 0, stream>>>(image, value);
    TRY(cudaGraphLaunch(exec, stream));
    require(first_of(out) == 2 * 2 * kChannels * value);  // a corner sees two by two pixels
  }
  TRY(cudnnDestroy(dnn));
  return verdict(true);
}
