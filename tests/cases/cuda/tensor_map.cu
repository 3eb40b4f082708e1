// The only trace of the freed buffer in the kernel's parameters is inside a tensor map. Needs compute capability 9.0.
// expect: stale-address
// link: -lcuda
#include "setup.cuh"

constexpr unsigned kSide = 32;

__global__ void load_tile(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ alignas(128) int tile[kCount];
  __shared__ alignas(8) unsigned long long arrived;
  const unsigned destination = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "n"(kBytes) : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %2}], [%3];" ::"r"(destination),
        "l"(&map), "r"(0), "r"(barrier)
        : "memory");
  }
  __syncthreads();
  // Bounded, so that a load that never arrives is a wrong result and not a hang.
  const long long start = clock64();
  for (unsigned done = 0; !done && clock64() - start < 1'000'000'000;) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
  }
  out[threadIdx.x] = tile[threadIdx.x] + 1;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *matrix = new_array(1), *out = new_array(0);
  CUtensorMap map{};
  const cuuint64_t shape[] = {kSide, kSide}, row_bytes[] = {kSide * sizeof(int)};
  const cuuint32_t box[] = {kSide, kSide}, steps[] = {1, 1};
  TRY(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, shape, row_bytes, box, steps,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { load_tile<<<1, kCount, 0, stream>>>(map, out); }));

  if (bug) cudaFree(matrix);  // cause
  new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
