/* c is a under a 7 by 7 filter, whose weights are the start of b. */
extern "C" __global__ void work(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n)
    return;
  float sum = 0;
  for (int j = -3; j <= 3; j++)
    for (int i = -3; i <= 3; i++)
      sum += b[7 * (j + 3) + i + 3] * a[min(max(y + j, 0), n - 1) * n + min(max(x + i, 0), n - 1)];
  c[y * n + x] = sum;
}
