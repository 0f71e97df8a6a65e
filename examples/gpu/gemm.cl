/* c = a b, for n by n matrices. The sum goes through memory, as it often does in such code. */
kernel void work(global const float *restrict a, global const float *restrict b, global float *restrict c, int n) {
  int row = get_global_id(1), column = get_global_id(0);
  if (row < n && column < n) {
    c[row * n + column] = 0;
    for (int k = 0; k < n; k++)
      c[row * n + column] += a[row * n + k] * b[k * n + column];
  }
}
