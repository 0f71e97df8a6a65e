// Solves banded systems along each axis of a grid.
#include "nests.h"

static void along_rows(double *u, double *p, double *q, int n, double a, double b) {
    for (int i = 0; i < n; i++) {
        for (int j = 1; j < n; j++) {
            p[i * n + j] = -a / (a * p[i * n + j - 1] + b);
            q[i * n + j] = (u[i * n + j] - a * q[i * n + j - 1]) / (a * p[i * n + j - 1] + b);
        }
        for (int j = n - 2; j > 0; j--)
            u[i * n + j] = p[i * n + j] * u[i * n + j + 1] + q[i * n + j];
    }
}

void transpose(double *u, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            double kept = u[i * n + j];
            u[i * n + j] = u[j * n + i];
            u[j * n + i] = kept;
        }
}

void substitute(const double *lower, double *x, int n, int band) {
    for (int i = band; i < n; i++)
        for (int j = i - band; j < i; j++)
            x[i] -= lower[i * n + j] * x[j] / band;
}

int main(int argc, char **argv) {
    int n = SIZE(70);
    double *u = ARRAY(double, 3 * n * n), *x = ARRAY(double, n);
    FILL(u, n * n, UNIT());
    FILL(x, n, 1);
    for (int t = 0; t < 30; t++) {
        along_rows(u, u + n * n, u + 2 * n * n, n, -0.1, 1.2);
        transpose(u, n);
        substitute(u, x, n, 12);
    }
    printf("%.4g %.3g\n", u[n * n / 2 + 7], x[20]);
}
