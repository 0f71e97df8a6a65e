// Steps the shallow-water equations on a staggered grid.
#include "nests.h"

#define C(f, i, j) f[(i) * cols + (j)]

static void fluxes(const double *h, const double *u, const double *v, double *fu, double *fv, int rows, int cols) {
    for (int i = 1; i < rows; i++)
        for (int j = 1; j < cols; j++) {
            C(fu, i, j) = (C(h, i, j) + C(h, i - 1, j)) * C(u, i, j) / 2;
            C(fv, i, j) = (C(h, i, j) + C(h, i, j - 1)) * C(v, i, j) / 2;
        }
}

static void heights(double *h, const double *fu, const double *fv, int rows, int cols, double dt) {
    for (int i = 0; i < rows - 1; i++)
        for (int j = 0; j < cols - 1; j++)
            C(h, i, j) -= dt * (C(fu, i + 1, j) - C(fu, i, j) + C(fv, i, j + 1) - C(fv, i, j));
}

void speeds(const double *h, double *u, double *v, int rows, int cols, double dt) {
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < cols - 1; j++) {
            C(u, i, j) -= dt * (C(h, i, j) - C(h, i - 1, j));
            C(v, i, j) -= dt * (C(h, i, j) - C(h, i, j - 1));
        }
}

int main(int argc, char **argv) {
    int rows = SIZE(50), cols = rows + 14, n = rows * cols;
    double *h = ARRAY(double, 5 * n), *u = h + n, *v = u + n;
    FILL(h, n, 1 + UNIT() / 20);
    for (int t = 0; t < 60; t++) {
        fluxes(h, u, v, v + n, v + 2 * n, rows, cols);
        heights(h, v + n, v + 2 * n, rows, cols, 0.02);
        speeds(h, u, v, rows, cols, 0.02);
    }
    printf("%.4g\n", h[n / 2 + 9]);
}
