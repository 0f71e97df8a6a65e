/* c is the least sum of absolute differences between a block of a and the blocks of b near it. */
extern "C" __global__ void work(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n)
    return;
  float best = 1000;
  for (int shift = 0; shift < 16; shift++) {
    float sum = 0;
    for (int j = 0; j < 5; j++)
      for (int i = 0; i < 5; i++) {
        int row = (y + j) % n * n;
        sum += fabsf(a[row + (x + i) % n] - b[row + (x + i + shift) % n]);
      }
    if (sum < best)
      best = sum;
  }
  c[y * n + x] = best;
}
