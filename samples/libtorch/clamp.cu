// The application's own kernel, kept apart so that nvcc never has to parse PyTorch's headers.
__global__ void clamp_scores(const float* logits, float* scores, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) scores[i] = fminf(logits[i], 1000.0f);
}

const void* clamp_scores_kernel() { return reinterpret_cast<const void*>(clamp_scores); }
