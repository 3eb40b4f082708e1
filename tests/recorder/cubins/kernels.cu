// The source of the cubins here: nvcc -cubin -arch=sm_90 kernels.cu -o sm_90.cubin
extern "C" {

__global__ void plain(const int* __restrict__ in, int* out) { *out = out[1] + *in + __ldcs(in + 9) + __ldca(in + 99); }
__global__ void adds(float* total) { atomicAdd(total + threadIdx.x, 1); }
__global__ void polls(const volatile int* flag, int* out) { *out = *flag; }
__global__ void acquires(const int* flag, int* out) {
  asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(*out) : "l"(flag));
}
__global__ void locks(int* lock, int* out) { *out = atomicCAS(lock, 0, 1); }
__global__ void samples(cudaTextureObject_t texture, float* out) { *out = tex2D<float>(texture, out[1], out[2]); }

__global__ void copies_tensor(const void* map, int at) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%1, {%0}], [%0];" ::"r"(at), "l"(map)
               : "memory");
#endif
}
}
