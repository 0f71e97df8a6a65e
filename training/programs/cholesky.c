// Solves symmetric positive definite systems by Cholesky factorisation.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 64

static double a[N][N], l[N][N], rhs[N], y[N], x[N];
static unsigned seed = 11;

static double uniform(void) {
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) / 16777216.0 - 0.5;
}

void make_system(void) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < i; j++)
            a[i][j] = a[j][i] = uniform();
        a[i][i] = N / 2 + uniform();
    }
}

void factor(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            double s = a[i][j];
            for (int k = 0; k < j; k++)
                s -= l[i][k] * l[j][k];
            l[i][j] = i == j ? sqrt(s) : s / l[j][j];
        }
}

void forward(void) {
    for (int i = 0; i < N; i++) {
        y[i] = rhs[i];
        for (int j = 0; j < i; j++)
            y[i] -= l[i][j] * y[j];
        y[i] /= l[i][i];
    }
}

void backward(void) {
    for (int i = N - 1; i >= 0; i--) {
        x[i] = y[i];
        for (int j = i + 1; j < N; j++)
            x[i] -= l[j][i] * x[j];
        x[i] /= l[i][i];
    }
}

static void next_rhs(void) {
    for (int i = 0; i < N; i++)
        rhs[i] = 4 * x[N - 1 - i] + 10 * uniform();
}

double energy(void) {
    double e = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            e += x[i] * a[i][j] * x[j];
    return e;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    double total = 0;
    for (int r = 0; r < 10 * scale; r++) {
        make_system();
        factor();
        for (int k = 0; k < 4; k++) {
            next_rhs();
            forward();
            backward();
            total += energy();
        }
    }
    printf("energy %.2f\nfirst %.4f\n", total, x[0]);
    return 0;
}
