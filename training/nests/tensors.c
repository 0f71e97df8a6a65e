// Contracts and transposes tensors of three and four axes.
#include "nests.h"

void contract(const double *a, const double *w, double *out, int r, int q, int p) {
    for (int x = 0; x < r; x++)
        for (int y = 0; y < q; y++)
            for (int z = 0; z < p; z++) {
                out[(x * q + y) * p + z] = 0;
                for (int s = 0; s < p; s++)
                    out[(x * q + y) * p + z] += a[(x * q + y) * p + s] * w[s * p + z];
            }
}

void permute(const double *a, double *out, int r, int q, int p) {
    for (int x = 0; x < r; x++)
        for (int y = 0; y < q; y++)
            for (int z = 0; z < p; z++)
                out[(z * r + x) * q + y] = a[(x * q + y) * p + z];
}

static void kronecker(const double *a, const double *b, double *out, int m) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++)
                for (int l = 0; l < m; l++)
                    out[(i * m + k) * m * m + j * m + l] = a[i * m + j] * b[k * m + l];
}

int main(int argc, char **argv) {
    int n = SIZE(24), m = n / 2;
    double *a = ARRAY(double, n * n * n), *b = ARRAY(double, n * n * n), *w = ARRAY(double, n * n), *k = ARRAY(double, m * m * m * m);
    FILL(a, n * n * n, UNIT());
    FILL(w, n * n, UNIT() / m);
    for (int round = 0; round < 3; round++) {
        contract(a, w, b, n, n, n);
        permute(b, a, n, n, n);
        kronecker(a, w, k, m);
    }
    printf("%.4g %.4g\n", a[n * n], k[m * m + 1]);
}
