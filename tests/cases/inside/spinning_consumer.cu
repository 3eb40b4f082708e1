// A kernel waits for a ticket that the graph raises only in its first launch. It gives up after about 20 seconds.
// expect: replay-hang
// flags: --probe progress --timeout 12
#include "../cuda/setup.cuh"

__global__ void produce(int* ticket, const int* wanted, bool counts) { *ticket = counts ? *wanted : 1; }
__global__ void consume(const volatile int* ticket, const int* wanted, int* out) {
  for (long long start = clock64(); *ticket != *wanted && clock64() - start < 40'000'000'000;) {
  }
  *out = *ticket;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *ticket = new_array(0), *wanted = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    add_one<<<1, 1, 0, stream>>>(wanted, wanted);
    produce<<<1, 1, 0, stream>>>(ticket, wanted, !bug);
    consume<<<1, 1, 0, stream>>>(ticket, wanted, out);  // cause
    add_one<<<1, 1, 0, stream>>>(out, out);
  }));
  for (int step = 0; step < 2; ++step) TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 3);
}
