// Assigning a new buffer to its owner runs the old one's destructor, which the optimiser inlines.
// expect: stale-address
// link: -O2
#include <memory>

#include "setup.cuh"

struct DeviceBuffer {
  explicit DeviceBuffer(int value) : data(new_array(value)) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { cudaFree(data); }
  int* const data;
};

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  auto weights = std::make_unique<DeviceBuffer>(1);
  int* out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(weights->data, out); }));

  if (bug)
    weights = std::make_unique<DeviceBuffer>(7);  // cause
  else
    fill<<<1, kCount, 0, stream>>>(weights->data, 7);
  replay(exec, stream);
  return verdict(first_of(out) == 8);
}
