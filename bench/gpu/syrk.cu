/* c = 0.5 b + 1.5 a a', the symmetric update of linear algebra libraries. */
extern "C" __global__ void work(const float *a, const float *b, float *c, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) {
    c[i * n + j] = 0.5f * b[i * n + j];
    for (int k = 0; k < n / 4; k++)
      c[i * n + j] += 1.5f * a[i * n + k] * a[j * n + k];
  }
}
