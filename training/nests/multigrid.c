// Moves a field between coarse and fine grids.
#include "nests.h"

void coarsen(int n, double fine[n][n], double coarse[n / 2][n / 2]) {
    for (int i = 1; i < n / 2; i++)
        for (int j = 1; j < n / 2; j++)
            coarse[i][j] = fine[2 * i][2 * j] / 2 + (fine[2 * i - 1][2 * j] + fine[2 * i + 1][2 * j] + fine[2 * i][2 * j - 1] + fine[2 * i][2 * j + 1]) / 8;
}

static void refine(const double *coarse, double *fine, int m) {
    for (int i = 0; i < m - 1; i++)
        for (int j = 0; j < m - 1; j++) {
            fine[2 * i * 2 * m + 2 * j] = coarse[i * m + j];
            fine[2 * i * 2 * m + 2 * j + 1] = (coarse[i * m + j] + coarse[i * m + j + 1]) / 2;
            fine[(2 * i + 1) * 2 * m + 2 * j] = (coarse[i * m + j] + coarse[(i + 1) * m + j]) / 2;
            fine[(2 * i + 1) * 2 * m + 2 * j + 1] = (coarse[i * m + j] + coarse[(i + 1) * m + j + 1]) / 2;
        }
}

double roughness(const double *f, size_t n) {
    double sum = 0;
    for (size_t i = 1; i < n; i++)
        for (size_t j = 1; j < n; j++)
            sum += fabs(f[i * n + j] - f[i * n + j - 1]) + fabs(f[i * n + j] - f[(i - 1) * n + j]);
    return sum;
}

int main(int argc, char **argv) {
    int n = 2 * SIZE(48);
    double *fine = ARRAY(double, n * n), *coarse = ARRAY(double, n * n / 4), sum = 0;
    FILL(fine, n * n, UNIT());
    for (int round = 0; round < 40; round++) {
        coarsen(n, (void *)fine, (void *)coarse);
        refine(coarse, fine, n / 2);
        if (round % 8 == 0)
            sum += roughness(fine, n);
    }
    printf("%.4g\n", sum);
}
