// Two pipeline stages are captured into two graphs, and the second waits for an event inside the first.
// expect: capture-boundary-dependency
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t encoder = new_stream(), decoder = new_stream();
  int *code = new_device_array(0), *out = new_device_array(0);
  cudaEvent_t encoded;
  cudaEventCreate(&encoded);

  cudaStreamBeginCapture(encoder, cudaStreamCaptureModeGlobal);
  cudaStreamBeginCapture(decoder, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, encoder>>>(code, 5);
  // External events become nodes, which may tie one graph to another. Ordinary ones become edges, which may not.
  cudaEventRecordWithFlags(encoded, encoder, bug ? cudaEventRecordDefault : cudaEventRecordExternal);
  cudaStreamWaitEvent(decoder, encoded, bug ? cudaEventWaitDefault : cudaEventWaitExternal);  // cause
  twice<<<1, kCount, 0, decoder>>>(code, out);
  cudaGraph_t encoding = nullptr;
  cudaGraphExec_t encode = nullptr;
  cudaStreamEndCapture(encoder, &encoding);
  cudaGraphExec_t decode = end_capture_and_instantiate(decoder);
  cudaGraphInstantiate(&encode, encoding);

  cudaGraphLaunch(encode, encoder);
  cudaGraphLaunch(decode, decoder);
  return verdict(first_of(out) == 10);
}
