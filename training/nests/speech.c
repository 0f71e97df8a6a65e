// Predicts a signal linearly, and warps one against another.
#include "nests.h"

void correlate(const float *x, int n, double *r, int order) {
    for (int lag = 0; lag <= order; lag++) {
        r[lag] = 0;
        for (int i = lag; i < n; i++)
            r[lag] += x[i] * x[i - lag];
    }
}

static double levinson(const double *r, int order) {
    double a[33] = {1}, before[33], error = r[0];
    for (int m = 1; m <= order; m++) {
        double k = 0;
        for (int i = 0; i < m; i++)
            k -= a[i] * r[m - i] / error;
        memcpy(before, a, sizeof a);
        for (int i = 1; i <= m; i++)
            a[i] += k * before[m - i];
        error *= 1 - k * k;
    }
    return error;
}

static float warp(const float *x, const float *y, float *cost, int n) {
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) {
            float least = cost[(i - 1) * n + j - 1];
            if (cost[(i - 1) * n + j] < least)
                least = cost[(i - 1) * n + j];
            if (cost[i * n + j - 1] < least)
                least = cost[i * n + j - 1];
            cost[i * n + j] = least + fabsf(x[i] - y[j]);
        }
    return cost[n * n - 1];
}

int main(int argc, char **argv) {
    int n = SIZE(160);
    float *x = ARRAY(float, 12 * n), *cost = ARRAY(float, n * n);
    double r[33];
    FILL(x, 12 * n, UNIT() - 0.5);
    for (int frame = 0; frame < 10; frame++) {
        correlate(x + frame * n, 2 * n, r, 32);
        printf("%.3g %.3g\n", levinson(r, 32), warp(x, x + frame * n, cost, n));
    }
}
