/* c is the cheapest way in two steps, the first costed by a and the second by b. */
extern "C" __global__ void work(const float *a, const float *b, float *c, int n) {
  int to = blockIdx.x * blockDim.x + threadIdx.x, from = blockIdx.y * blockDim.y + threadIdx.y;
  if (to >= n || from >= n)
    return;
  float best = a[from * n + to];
  for (int via = 0; via < n; via++) {
    float cost = a[from * n + via] + b[via * n + to];
    if (cost < best)
      best = cost;
  }
  c[from * n + to] = best;
}
