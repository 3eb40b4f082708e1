// A server sleeps and wakes several times, mapping new memory at the same addresses and keeping its graph.
// link: -lcuda
#include "virtual_range.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int *middle = new_array(0), *out = new_array(0);
  const VirtualRange weights;
  weights.map();
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(weights.data(), middle);
    add_one<<<1, kCount, 0, stream>>>(middle, out);
  }));

  for (int day = 0; day < 3; ++day) {
    if (day > 0) weights.map();
    fill<<<1, kCount, 0, stream>>>(weights.data(), day);
    replay(exec, stream);
    require(first_of(out) == day + 2);
    TRY(cuMemUnmap(weights.base, weights.size));
  }
  TRY(cuMemAddressFree(weights.base, weights.size));
  return verdict(true);
}
