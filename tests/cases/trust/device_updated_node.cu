// A kernel points a device-updatable node at a new input, after which the old one can go.
#include "../cuda/setup.cuh"

__global__ void redirect(cudaGraphDeviceNode_t node, const int* in) { cudaGraphKernelNodeSetParam(node, 0, in); }

int main() {
  cudaStream_t stream = new_stream();
  int *old_in = new_array(1), *new_in = new_array(5), *out = new_array(0);
  cudaLaunchAttribute updatable{cudaLaunchAttributeDeviceUpdatableKernelNode};
  updatable.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
  const cudaLaunchConfig_t config{dim3(1), dim3(kCount), 0, stream, &updatable, 1};
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { TRY(cudaLaunchKernelEx(&config, add_one, old_in, out)); }));
  TRY(cudaGraphUpload(exec, stream));

  redirect<<<1, 1, 0, stream>>>(updatable.val.deviceUpdatableKernelNode.devNode, new_in);
  TRY(cudaStreamSynchronize(stream));
  TRY(cudaFree(old_in));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 6);
}
