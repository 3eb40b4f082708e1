// One capture is ended during unwinding, one survives a caught exception, and an empty one is never launched.
// link: -O2
#include <stdexcept>

#include "setup.cuh"

class DiscardedCapture {
 public:
  explicit DiscardedCapture(cudaStream_t stream) : stream_(stream) {
    TRY(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
  }
  ~DiscardedCapture() {
    cudaGraph_t graph = nullptr;
    TRY(cudaStreamEndCapture(stream_, &graph));
    TRY(cudaGraphDestroy(graph));
  }

 private:
  cudaStream_t stream_;
};

__attribute__((noinline)) static void fused_step() { throw std::runtime_error("unsupported shape"); }

int main() {
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  const auto plain_step = [&] { add_one<<<1, kCount, 0, stream>>>(data, data); };

  try {
    const DiscardedCapture attempt(stream);
    plain_step();
    fused_step();
  } catch (const std::exception&) {
    plain_step();
  }

  cudaGraphExec_t placeholder = instantiate(capture(stream, [] {}));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    try {
      fused_step();
    } catch (const std::exception&) {
      plain_step();
    }
  }));
  replay(exec, stream);
  TRY(cudaGraphExecDestroy(placeholder));
  return verdict(first_of(data) == 2);
}
