// An input is written on one stream and read by a replay on another, ordered in every way that CUDA offers.
#include <thread>

#include "setup.cuh"

int main() {
  cudaStream_t stream = new_stream(), loader = new_stream(), relay = new_stream(), blocking, other_blocking;
  for (cudaStream_t* created : {&blocking, &other_blocking}) TRY(cudaStreamCreate(created));
  cudaEvent_t loaded = new_event();
  int *in = new_array(0), *out = new_array(0), *unrelated = new_array(0);
  cudaGraphExec_t exec =
      instantiate(capture(stream, [&] { TRY(cudaMemcpyAsync(out, in, kBytes, cudaMemcpyDeviceToDevice, stream)); }));

  int round = 0;
  const auto check = [&](cudaStream_t writer, cudaStream_t reader, auto order) {
    TRY(cudaMemsetAsync(in, ++round, kBytes, writer));
    TRY(cudaEventRecord(loaded, writer));
    order();
    TRY(cudaGraphLaunch(exec, reader));
    require(first_of(out) == round * 0x01010101);
  };
  const auto poll = [](auto query) {
    cudaError_t status;
    while ((status = query()) == cudaErrorNotReady) std::this_thread::yield();
    TRY(status);
  };

  check(loader, stream, [&] { TRY(cudaStreamWaitEvent(stream, loaded)); });
  check(loader, stream, [&] {
    run_after(relay, loader);
    run_after(stream, relay);
  });
  check(loader, stream, [&] {  // a wait holds on to the record that it saw
    TRY(cudaStreamWaitEvent(stream, loaded));
    TRY(cudaEventRecord(loaded, relay));
  });
  check(cudaStreamLegacy, blocking, [] {});
  check(blocking, cudaStreamLegacy, [] {});
  check(cudaStreamPerThread, cudaStreamLegacy, [] {});
  check(blocking, other_blocking, [&] { fill<<<1, kCount, 0, cudaStreamLegacy>>>(unrelated, 0); });
  check(blocking, stream, [&] {  // a download returns only once the legacy stream has drained
    int value;
    TRY(cudaMemcpy(&value, unrelated, sizeof value, cudaMemcpyDeviceToHost));
  });
  check(loader, stream, [&] { TRY(cudaStreamSynchronize(loader)); });
  check(loader, stream, [&] { TRY(cudaEventSynchronize(loaded)); });
  check(loader, stream, [&] { TRY(cudaDeviceSynchronize()); });
  check(loader, stream, [&] { std::thread([&] { TRY(cudaStreamSynchronize(loader)); }).join(); });
  check(loader, stream, [&] { poll([&] { return cudaStreamQuery(loader); }); });
  check(loader, stream, [&] { poll([&] { return cudaEventQuery(loaded); }); });
  // Launches of one executable graph never overlap, whatever their streams.
  check(loader, stream, [&] { TRY(cudaGraphLaunch(exec, loader)); });
  return verdict(true);
}
