// Correct. A programmatic edge and a device-updatable node work with markers.
// flags: --probe progress
#include "read_back.cuh"

__global__ void add_one_when_ready(int* data) {
  cudaGridDependencySynchronize();
  ++data[threadIdx.x];
}

void launch_attributes(cudaStream_t stream) {
  int* data = new_array(0);
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchAttribute updatable{cudaLaunchAttributeDeviceUpdatableKernelNode};
  updatable.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
  for (cudaLaunchAttribute* attribute : {&early, &updatable}) {
    cudaGraph_t graph = capture(stream, [&] {
      fill<<<1, kCount, 0, stream>>>(data, 4);
      const cudaLaunchConfig_t config{dim3(1), dim3(kCount), 0, stream, attribute, 1};
      TRY(cudaLaunchKernelEx(&config, add_one_when_ready, data));
    });
    replay(instantiate(graph), stream);
    EXPECT(first_of(data) == 5 && has_size(graph, 2, 1));
  }
}

int main() {
  launch_attributes(new_stream());
  return verdict(true);
}
