// For code that is compiled for the GPU, and for the host in tests.
#pragma once

#ifdef __CUDACC__
#define GRAPHLINT_ANYWHERE static __device__ __forceinline__
#define GRAPHLINT_UNROLL _Pragma("unroll")
#define GRAPHLINT_KEEP_LOOP _Pragma("unroll 1")
#else
#define GRAPHLINT_ANYWHERE inline
#define GRAPHLINT_UNROLL
#define GRAPHLINT_KEEP_LOOP
#endif
