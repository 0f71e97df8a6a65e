/* Jacobi steps of a seven-point stencil on a three-dimensional grid. */
#include "../../common.h"

#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))

static void step(const float *from, float *to, int nx, int ny, int nz) {
  for (int i = 1; i < nx - 1; i++)
    for (int j = 1; j < ny - 1; j++)
      for (int k = 1; k < nz - 1; k++)
        to[AT(i, j, k)] = (from[AT(i, j, k + 1)] + from[AT(i, j, k - 1)] + from[AT(i, j + 1, k)] + from[AT(i, j - 1, k)] +
                           from[AT(i + 1, j, k)] + from[AT(i - 1, j, k)]) / 12 + from[AT(i, j, k)] / 2;
}

int main(int argc, char **argv) {
  int nx = argc > 1 ? atoi(argv[1]) : 60, ny = 50, nz = 30, cells = nx * ny * nz;
  float *a = malloc(cells * sizeof *a), *b = malloc(cells * sizeof *b);
  for (int i = 0; i < cells; i++)
    a[i] = b[i] = 50 + 40 * noise();
  for (int t = 0; t < 50; t++) {
    step(a, b, nx, ny, nz);
    step(b, a, nx, ny, nz);
  }
  printf("%08x\n", checksum(a, cells * sizeof *a));
}
