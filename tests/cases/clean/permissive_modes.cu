// Allocations, waits and other threads' work happen during captures whose modes allow them.
#include <thread>

#include "setup.cuh"

static void allocate_and_use(cudaStream_t stream) {
  int* batch;
  TRY(cudaMalloc(&batch, kBytes));
  fill<<<1, kCount, 0, stream>>>(batch, 9);
  TRY(cudaStreamSynchronize(stream));
}

static void exchange_mode(cudaStreamCaptureMode& mode) { TRY(cudaThreadExchangeStreamCaptureMode(&mode)); }

int main() {
  cudaStream_t stream = new_stream(), other = new_stream();
  cudaEvent_t earlier = new_event();
  int *data = new_array(0), *scratch;
  TRY(cudaEventRecord(earlier, other));
  const auto add_two_through_new_scratch = [&] {
    TRY(cudaMalloc(&scratch, kBytes));
    add_one<<<1, kCount, 0, stream>>>(data, scratch);
    add_one<<<1, kCount, 0, stream>>>(scratch, data);
  };

  const auto relaxed = [&] {
    TRY(cudaEventSynchronize(earlier));
    TRY(cudaStreamSynchronize(other));
    add_two_through_new_scratch();
  };
  replay(instantiate(capture(stream, relaxed, cudaStreamCaptureModeRelaxed)), stream);

  const auto with_a_guard = [&] {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    exchange_mode(mode);
    add_two_through_new_scratch();
    exchange_mode(mode);
  };
  replay(instantiate(capture(stream, with_a_guard)), stream);

  const auto beside_a_loader = [&] {
    add_one<<<1, kCount, 0, stream>>>(data, data);
    std::thread(allocate_and_use, other).join();
  };
  replay(instantiate(capture(stream, beside_a_loader, cudaStreamCaptureModeThreadLocal)), stream);

  const auto beside_a_relaxed_loader = [&] {
    add_one<<<1, kCount, 0, stream>>>(data, data);
    std::thread([&] {
      cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
      exchange_mode(mode);
      allocate_and_use(other);
    }).join();
  };
  replay(instantiate(capture(stream, beside_a_relaxed_loader)), stream);
  return verdict(first_of(data) == 6);
}
