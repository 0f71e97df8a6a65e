/* c is the potential on a grid, of n charges whose places are in a and whose sizes are in b. */
extern "C" __global__ void work(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n)
    return;
  float sum = 0;
  for (int i = 0; i < n; i++) {
    float dx = a[2 * i] * n - x, dy = a[2 * i + 1] * n - y;
    sum += b[i] / sqrtf(dx * dx + dy * dy + 1);
  }
  c[y * n + x] = sum;
}
