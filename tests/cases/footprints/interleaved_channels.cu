// Correct. Each branch fills its own byte of every pixel, and a memset clears the rows' padding beside them.
// flags: --probe footprints
#include "branches.cuh"

constexpr int kRows = 32, kPixels = 100, kPitch = 512;

__global__ void fill_channel(unsigned char* image, int channel) {
  image[blockIdx.x * kPitch + threadIdx.x * 4 + channel] = channel + 1;
}

int main() {
  int* image = new_zeros(kRows * kPitch / sizeof(int));
  auto* bytes = reinterpret_cast<unsigned char*>(image);
  const Branches branches;
  fill_channel<<<kRows, kPixels, 0, branches.side>>>(bytes, 0);
  fill_channel<<<kRows, kPixels, 0, branches.main>>>(bytes, 1);
  TRY(cudaMemset2DAsync(bytes + 4 * kPixels, kPitch, 0, kPitch - 4 * kPixels, kRows, branches.main));
  TRY(cudaGraphLaunch(branches.finish(), branches.main));
  return verdict(first_of(image) == 0x201);
}
