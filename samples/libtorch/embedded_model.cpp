// A captured libtorch model runs as a child of a hand-built graph, with a choice of four ways to get that wrong.
//
//   ./build.sh embedded_model
//   graphlint run -- ./embedded_model ok|cpu-result|default-stream-copy|dropped-tensor|rebound-output
//
// rebound-output breaks no rule. `graphlint graphs --graph N` shows it, as a result that nothing reads.
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/full.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <stdexcept>
#include <string_view>

const void* clamp_scores_kernel();  // Takes (const float* logits, float* scores, int count).

namespace {

constexpr std::array<std::string_view, 5> variants = {"ok", "cpu-result", "default-stream-copy", "dropped-tensor",
                                                      "rebound-output"};
constexpr int batch = 8;
constexpr int width = 64;
constexpr int elements = batch * width;
constexpr size_t bytes = elements * sizeof(float);

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Model {
  at::Tensor weight, bias;

  explicit Model(at::TensorOptions options)
      : weight(at::full({width, width}, 1.0, options)), bias(at::full({width}, 3.0, options)) {}

  at::Tensor forward(const at::Tensor& input) const { return input.mm(weight).add(bias).relu(); }
};

// The application's own memory, which PyTorch only borrows.
struct Buffers {
  float *request = nullptr, *response = nullptr;  // Pinned.
  float *input = nullptr, *output = nullptr;

  Buffers() {
    check(cudaMallocHost(reinterpret_cast<void**>(&request), bytes));
    check(cudaMallocHost(reinterpret_cast<void**>(&response), bytes));
    check(cudaMalloc(reinterpret_cast<void**>(&input), bytes));
    check(cudaMalloc(reinterpret_cast<void**>(&output), bytes));
  }
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers() {
    cudaFree(output);
    cudaFree(input);
    cudaFreeHost(response);
    cudaFreeHost(request);
  }
};

// Upload, model, download.
cudaGraphExec_t build_pipeline(cudaGraph_t model, const Buffers& buffers) {
  cudaGraph_t graph;
  cudaGraphNode_t upload, child, download;
  check(cudaGraphCreate(&graph, 0));
  check(cudaGraphAddMemcpyNode1D(&upload, graph, nullptr, 0, buffers.input, buffers.request, bytes,
                                 cudaMemcpyHostToDevice));
  check(cudaGraphAddChildGraphNode(&child, graph, &upload, 1, model));
  check(cudaGraphAddMemcpyNode1D(&download, graph, &child, 1, buffers.response, buffers.output, bytes,
                                 cudaMemcpyDeviceToHost));
  cudaGraphExec_t pipeline;
  check(cudaGraphInstantiate(&pipeline, graph, 0));
  check(cudaGraphDestroy(graph));
  return pipeline;
}

bool serve(std::string_view variant) {
  const auto gpu = at::TensorOptions(at::kFloat).device(at::kCUDA, 0);
  const auto cpu = at::TensorOptions(at::kFloat);
  const c10::cuda::CUDAStream stream = c10::cuda::getStreamFromPool();
  const c10::cuda::CUDAStreamGuard on_stream(stream);

  // A model that was never moved to the GPU runs without complaint, and returns a CPU tensor.
  const bool left_on_cpu = variant == "cpu-result";
  Model model(left_on_cpu ? cpu : gpu);
  Buffers buffers;
  at::Tensor input = left_on_cpu ? at::empty({batch, width}, cpu) : at::from_blob(buffers.input, {batch, width}, gpu);
  at::Tensor output = at::from_blob(buffers.output, {batch, width}, gpu);
  output.zero_();
  model.forward(input.zero_());  // cuBLAS must set itself up outside the capture.
  stream.synchronize();

  // It owns the pool of the model's temporaries, so it must outlive the pipeline's launches.
  at::cuda::CUDAGraph captured(/*keep_graph=*/true);
  captured.capture_begin();
  const at::Tensor result = model.forward(input);
  const at::Tensor scores = at::empty({batch, width}, gpu);
  void* from = result.data_ptr();
  void* to = scores.data_ptr();
  int count = elements;
  void* arguments[] = {&from, &to, &count};
  check(cudaLaunchKernel(clamp_scores_kernel(), batch, width, arguments, 0, stream));  // cause: cpu-result
  if (variant == "default-stream-copy") {
    check(cudaMemcpyAsync(buffers.output, to, bytes, cudaMemcpyDeviceToDevice));  // cause: default-stream-copy
  } else if (variant == "rebound-output") {
    output = scores;  // cause: rebound-output
  } else {
    output.copy_(scores);
  }
  captured.capture_end();
  check(cudaDeviceSynchronize());
  cudaGraphExec_t pipeline = build_pipeline(captured.raw_cuda_graph(), buffers);

  if (variant == "dropped-tensor") {
    model.bias.reset();  // cause: dropped-tensor
  }
  const at::Tensor unrelated = at::full({width}, -1.0, gpu);

  bool right = true;
  for (float value : {1.0f, 2.0f, 3.0f}) {
    std::fill_n(buffers.request, elements, value);
    check(cudaGraphLaunch(pipeline, stream));
    check(cudaStreamSynchronize(stream));
    right &= std::count(buffers.response, buffers.response + elements, value * width + 3) == elements;
  }
  check(cudaGraphExecDestroy(pipeline));
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || std::find(variants.begin(), variants.end(), argv[1]) == variants.end()) {
    std::cerr << "usage: " << argv[0] << " VARIANT, one of:";
    for (std::string_view variant : variants) std::cerr << ' ' << variant;
    std::cerr << '\n';
    return 2;
  }
  try {
    const bool right = serve(argv[1]);
    std::cout << "outcome: " << (right ? "right" : "wrong") << '\n';
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    std::cout << "outcome: error " << message.substr(0, message.find('\n')) << '\n';
  }
}
