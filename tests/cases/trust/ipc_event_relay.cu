// A replay and a copy of its result are ordered through another process, by two interprocess events.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../cuda/setup.cuh"

static void send_recorded_event(int peer, cudaStream_t stream) {
  cudaEvent_t event;
  cudaIpcEventHandle_t handle{};
  TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess));
  TRY(cudaIpcGetEventHandle(&handle, event));
  TRY(cudaEventRecord(event, stream));
  send(peer, &handle, sizeof handle, 0);
}

static void await_received_event(int peer, cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  cudaIpcEventHandle_t handle{};
  recv(peer, &handle, sizeof handle, MSG_WAITALL);
  TRY(cudaIpcOpenEventHandle(&event, handle));
  TRY(cudaStreamWaitEvent(stream, event));
}

int main() {
  int ends[2], status = -1;
  char signal = 0;
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  if (fork() == 0) {
    close(ends[0]);
    cudaStream_t relay = new_stream();
    send(ends[1], &signal, 1, 0);
    await_received_event(ends[1], relay);
    send_recorded_event(ends[1], relay);
    recv(ends[1], &signal, 1, 0);  // its event must outlive the wait
    return first_error;
  }
  close(ends[1]);
  cudaStream_t stream = new_stream(), transfer = new_stream();
  int *result = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    linger<<<1, 1, 0, stream>>>();
    fill<<<1, kCount, 0, stream>>>(result, 5);
  }));
  recv(ends[0], &signal, 1, 0);

  TRY(cudaGraphLaunch(exec, stream));
  send_recorded_event(ends[0], stream);
  await_received_event(ends[0], transfer);
  TRY(cudaMemcpyAsync(out, result, kBytes, cudaMemcpyDeviceToDevice, transfer));
  const bool right = first_of(out) == 5;
  close(ends[0]);
  wait(&status);
  return verdict(right && status == 0);
}
