// Correct. Graphs with many kinds of node give the same results, and read back the same, with markers as without.
// flags: --probe progress
// link: -lcuda
#include "../cuda/setup.cuh"

#define EXPECT(condition) ((condition) ? void() : (std::printf("line %d fails\n", __LINE__), require(false)))

bool has_size(cudaGraph_t graph, size_t nodes, size_t edges) {
  size_t node_count = 0, edge_count = 0;
  TRY(cudaGraphGetNodes(graph, nullptr, &node_count));
  TRY(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edge_count));
  return node_count == nodes && edge_count == edges;
}

void copies_host_functions_and_events(cudaStream_t stream) {
  int *data = new_array(5), *flag = new_array(0), *host = nullptr;
  TRY(cudaMallocHost(&host, kBytes));
  cudaEvent_t event = new_event();
  cudaGraph_t graph = capture(stream, [&] {
    TRY(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    TRY(cudaMemsetAsync(data, 0, kBytes, stream));
    add_one<<<1, kCount, 0, stream>>>(data, data);
    TRY(cudaMemcpyAsync(host, data, kBytes, cudaMemcpyDefault, stream));
    TRY(cudaLaunchHostFunc(
        stream, [](void* value) { *static_cast<int*>(value) += 10; }, host));
    TRY(cuStreamWriteValue32(stream, reinterpret_cast<CUdeviceptr>(flag), 3, 0));
    TRY(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  });
  cudaGraphNode_t empty;
  TRY(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
  TRY(cudaEventRecord(event, stream));
  replay(instantiate(graph), stream);
  EXPECT(*host == 11 && first_of(flag) == 3 && has_size(graph, 8, 6));
  cudaGraph_t clone;
  TRY(cudaGraphClone(&clone, graph));
  replay(instantiate(clone), stream);
  EXPECT(*host == 11 && has_size(clone, 8, 6));
}

void setters_and_updates(cudaStream_t stream) {
  int *in = new_array(1), *other = new_array(20), *middle = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = add_one_node(graph, in, middle), second = add_one_node(graph, middle, out, {first});
  cudaGraphExec_t exec = instantiate(graph);
  void* arguments[] = {&other, &middle};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments);
  TRY(cudaGraphExecKernelNodeSetParams(exec, first, &params));
  replay(exec, stream);
  EXPECT(first_of(out) == 22);
  cudaGraphExecUpdateResultInfo info;
  TRY(cudaGraphExecUpdate(exec, graph, &info));
  TRY(cudaGraphNodeSetEnabled(exec, second, 0));
  replay(exec, stream);
  EXPECT(first_of(middle) == 2 && first_of(out) == 22 && has_size(graph, 2, 1));
}

void conditionals(cudaStream_t stream) {
  int* data = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle handle;
  TRY(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  cudaGraph_t* bodies = add_conditional(graph, handle, cudaGraphCondTypeSwitch, 3);
  add_one_node(bodies[0], data, data);
  add_one_node(bodies[1], data, data, {add_one_node(bodies[1], data, data)});
  cudaGraphExec_t exec = instantiate(graph);
  replay(exec, stream);
  cudaGraphExecUpdateResultInfo info;
  TRY(cudaGraphExecUpdate(exec, graph, &info));
  replay(exec, stream);
  EXPECT(first_of(data) == 4 && has_size(graph, 1, 0) && has_size(bodies[1], 2, 1));
}

__global__ void add_one_when_ready(int* data) {
  cudaGridDependencySynchronize();
  ++data[threadIdx.x];
}

void launch_attributes(cudaStream_t stream) {
  int* data = new_array(0);
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchAttribute updatable{cudaLaunchAttributeDeviceUpdatableKernelNode};
  updatable.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
  for (cudaLaunchAttribute* attribute : {&early, &updatable}) {
    cudaGraph_t graph = capture(stream, [&] {
      fill<<<1, kCount, 0, stream>>>(data, 4);
      const cudaLaunchConfig_t config{dim3(1), dim3(kCount), 0, stream, attribute, 1};
      TRY(cudaLaunchKernelEx(&config, add_one_when_ready, data));
    });
    replay(instantiate(graph), stream);
    EXPECT(first_of(data) == 5 && has_size(graph, 2, 1));
  }
}

void memory_nodes(cudaStream_t stream) {
  int *out = new_array(0), *temporary = nullptr;
  cudaGraph_t graph = capture(stream, [&] {
    TRY(cudaMallocAsync(&temporary, kBytes, stream));
    fill<<<1, kCount, 0, stream>>>(temporary, 8);
    add_one<<<1, kCount, 0, stream>>>(temporary, out);
    TRY(cudaFreeAsync(temporary, stream));
  });
  replay(instantiate(graph), stream);
  EXPECT(first_of(out) == 9 && has_size(graph, 4, 3));
}

// The probe loads its code and pins its memory again, in the middle of a capture.
void after_a_reset() {
  TRY(cudaDeviceReset());
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  cudaGraph_t graph = new_graph();
  add_one_node(graph, data, data);
  cudaGraphExec_t first = nullptr;
  cudaGraphExec_t second = instantiate(capture(
      stream,
      [&] {
        add_one<<<1, kCount, 0, stream>>>(data, data);
        first = instantiate(graph);
      },
      cudaStreamCaptureModeRelaxed));
  replay(first, stream);
  replay(second, stream);
  EXPECT(first_of(data) == 2);
}

int main() {
  cudaStream_t stream = new_stream();
  for (auto* part :
       {copies_host_functions_and_events, setters_and_updates, conditionals, launch_attributes, memory_nodes}) {
    part(stream);
    EXPECT(first_error == cudaSuccess);
  }
  after_a_reset();
  return verdict(true);
}
