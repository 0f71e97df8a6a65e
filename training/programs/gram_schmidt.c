// Orthonormalises random vectors and expands a signal in the resulting basis.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 32, DIM = 96 };

static double basis[COUNT][DIM], signal_in[DIM], coeff[COUNT];

static void randomise(double *v, int n, uint64_t *state) {
    for (int i = 0; i < n; i++) {
        *state = *state * 6364136223846793005u + 1;
        v[i] = 0.5 * v[i] + (int)(*state >> 54) / 512.0 - 1;
    }
}

static double dot(const double *u, const double *v, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i] * v[i];
    return sum;
}

void subtract_scaled(double *restrict u, const double *restrict v, double k, int n) {
    for (int i = 0; i < n; i++)
        u[i] -= k * v[i];
}

double normalise(double *v, int n) {
    double length = sqrt(dot(v, v, n));
    for (int i = 0; i < n; i++)
        v[i] /= length;
    return length;
}

double orthonormalise(void) {
    double trace = 0;
    for (int k = 0; k < COUNT; k++) {
        trace += normalise(basis[k], DIM);
        for (int j = k + 1; j < COUNT; j++)
            subtract_scaled(basis[j], basis[k], dot(basis[k], basis[j], DIM), DIM);
    }
    return trace;
}

void expand(void) {
    for (int k = 0; k < COUNT; k++)
        coeff[k] = dot(basis[k], signal_in, DIM);
}

double residual(void) {
    double worst = 0;
    for (int i = 0; i < DIM; i++) {
        double rest = signal_in[i];
        for (int k = 0; k < COUNT; k++)
            rest -= coeff[k] * basis[k][i];
        if (fabs(rest) > worst)
            worst = fabs(rest);
    }
    return worst;
}

int main(int argc, char **argv) {
    int rounds = 12 * (argc > 1 ? atoi(argv[1]) : 1);
    uint64_t state = 5;
    double trace = 0, error = 0;
    while (rounds-- > 0) {
        for (int k = 0; k < COUNT; k++)
            randomise(basis[k], DIM, &state);
        trace += orthonormalise();
        for (int k = 0; k < 4; k++) {
            randomise(signal_in, DIM, &state);
            expand();
            error += residual();
        }
    }
    printf("trace %.2f\nresidual %.2f\n", trace, error);
    return 0;
}
