// Unordered branches read the same bytes, and write halves and interleaved columns that touch but do not overlap.
#include "setup.cuh"

int main() {
  constexpr size_t kPitch = 512, kHalfRow = kPitch / 2, kRows = kBytes / kPitch;
  constexpr int kHalf = kCount / 2, kRowCount = kPitch / sizeof(int);
  cudaStream_t left = new_stream(), right = new_stream();
  int *shared = new_array(3), *halves = new_array(0), *columns = new_array(0), *rows = new_array(0);
  int *left_out = new_array(0), *right_out = new_array(0);

  cudaGraphExec_t exec = instantiate(capture(left, [&] {
    run_after(right, left);
    add_one<<<1, kCount, 0, left>>>(shared, left_out);
    add_one<<<1, kCount, 0, right>>>(shared, right_out);
    TRY(cudaMemcpyAsync(halves, shared, kBytes / 2, cudaMemcpyDeviceToDevice, left));
    TRY(cudaMemsetAsync(halves + kHalf, 1, kBytes / 2, right));
    TRY(cudaMemset2DAsync(columns, kPitch, 2, kHalfRow, kRows, left));
    TRY(cudaMemcpy2DAsync(columns + kRowCount / 2, kPitch, shared, kPitch, kHalfRow, kRows, cudaMemcpyDeviceToDevice,
                          right));
    // Even rows against odd rows, with different pitches.
    TRY(cudaMemset2DAsync(rows, 2 * kPitch, 4, kPitch, kRows / 2, left));
    TRY(cudaMemset2DAsync(rows + kRowCount, 4 * kPitch, 5, kPitch, kRows / 4, right));
    run_after(left, right);
  }));

  TRY(cudaGraphLaunch(exec, left));
  // Eager work that nothing orders with the launch: a shared read, and a row that neither branch writes.
  TRY(cudaMemcpyAsync(rows + 3 * kRowCount, shared, kPitch, cudaMemcpyDeviceToDevice, right));
  return verdict(first_of(left_out) == 4 && first_of(halves) == 3 && first_of(halves + kHalf) == 0x01010101 &&
                 first_of(columns + kRowCount / 2) == 3 && first_of(rows + kRowCount) == 0x05050505 &&
                 first_of(rows + 3 * kRowCount) == 3);
}
