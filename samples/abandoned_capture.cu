// An early return leaves the stream capturing, so the fallback is recorded and never runs.
// expect: abandoned-capture
#include <chrono>
#include <future>

#include "sample.cuh"

static cudaGraphExec_t try_capture(cudaStream_t stream, int* data, bool shape_is_static, bool bug) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);  // cause
  fill<<<1, kCount, 0, stream>>>(data, 1);
  if (!shape_is_static) {
    if (!bug) {
      cudaGraph_t unfinished;
      cudaStreamEndCapture(stream, &unfinished);
      cudaGraphDestroy(unfinished);
    }
    return nullptr;
  }
  return end_capture_and_instantiate(stream);
}

static void send_reply(void* replied) { static_cast<std::promise<void>*>(replied)->set_value(); }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_device_array(0);
  static std::promise<void> replied;
  const std::future<void> reply = replied.get_future();

  if (cudaGraphExec_t exec = try_capture(stream, data, /*shape_is_static=*/false, bug))
    cudaGraphLaunch(exec, stream);
  else
    fill<<<1, kCount, 0, stream>>>(data, 1);
  cudaLaunchHostFunc(stream, send_reply, &replied);
  return verdict(reply.wait_for(std::chrono::seconds(1)) == std::future_status::ready);
}
