// A kernel that faults if it is given a bad index.
#pragma once
#include "../cuda/setup.cuh"

constexpr int kBadIndex = 1 << 30;

__global__ void gather(const int* table, const int* index, int* out) {
  out[threadIdx.x] = table[4096L * index[threadIdx.x]];
}
