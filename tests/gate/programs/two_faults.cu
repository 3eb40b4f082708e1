// usage: two_faults STORY known|known+new
// Each story has one fault that a team lives with, and can have a second that has nothing to do with it.
#include <string>

#include "setup.cuh"

__global__ void maybe_lookup(const int* table, int* out, int rows) {
  if (rows != 0) out[threadIdx.x] = table[threadIdx.x];
}
__global__ void gather(const int* in, const int* index, int* out) { out[threadIdx.x] = in[index[0] * 4096L]; }

// The known fault: the graph is launched without a table that it never reads.
template <class Work>
cudaGraphExec_t without_table(cudaStream_t stream, Work work) {
  int *table = new_array(1), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    maybe_lookup<<<1, kCount, 0, stream>>>(table, out, 0);
    work();
  }));
  TRY(cudaFree(table));  // known
  return exec;
}

void edge(cudaStream_t stream, cudaStream_t side, bool is_new) {
  int *packet = new_array(1), *header = new_array(7);
  cudaGraphExec_t exec = without_table(stream, [&] {
    run_after(side, stream);
    TRY(cudaMemsetAsync(packet, 0, kBytes, is_new ? side : stream));
    TRY(cudaMemcpyAsync(packet, header, 16, cudaMemcpyDeviceToDevice, stream));
    run_after(stream, side);
  });
  replay(exec, stream);
}

void race(cudaStream_t stream, cudaStream_t side, bool is_new) {
  int *in = new_array(1), *out = new_array(0);
  cudaGraphExec_t exec = without_table(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); });
  TRY(cudaMemsetAsync(in, 0, kBytes, is_new ? side : stream));
  replay(exec, stream);
}

void fault(cudaStream_t stream, bool is_new) {
  int *in = new_array(1), *index = new_array(is_new ? 1 << 30 : 0), *out = new_array(0);
  replay(without_table(stream, [&] { gather<<<1, kCount, 0, stream>>>(in, index, out); }), stream);
}

void update(cudaStream_t stream, bool is_new) {
  int *weights = new_array(1), *out = new_array(0), *log = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(weights, out); }));
  cudaGraph_t logging = capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(weights, out);
    fill<<<1, kCount, 0, stream>>>(log, 1);
  });
  cudaGraphExecUpdateResultInfo info;
  cudaGraphExecUpdate(exec, logging, &info);  // known
  replay(exec, stream);
  if (is_new) TRY(cudaFree(weights));
  replay(exec, stream);
}

void same_line(cudaStream_t stream, bool is_new) {
  int* table = new_array(1);
  int* weights = new_array(1);
  int* out = new_array(0);
  cudaGraphExec_t first = instantiate(capture(stream, [&] { maybe_lookup<<<1, kCount, 0, stream>>>(table, out, 0); }));
  cudaGraphExec_t second = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(weights, out); }));
  for (int* buffer : {table, is_new ? weights : nullptr}) TRY(cudaFree(buffer));  // known
  replay(first, stream);
  replay(second, stream);
}

int main(int, char** argv) {
  const std::string story = argv[1];
  const bool is_new = std::string(argv[2]) == "known+new";
  cudaStream_t stream = new_stream(), side = new_stream();
  if (story == "edge") edge(stream, side, is_new);
  if (story == "race") race(stream, side, is_new);
  if (story == "fault") fault(stream, is_new);
  if (story == "update") update(stream, is_new);
  if (story == "same_line") same_line(stream, is_new);
  return 0;
}
