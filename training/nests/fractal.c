// Iterates points of the complex plane, and polynomials.
#include "nests.h"

static int escape(double x, double y, int most) {
    double re = 0, im = 0;
    int steps = 0;
    for (; steps < most && re * re + im * im < 4; steps++) {
        double next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
    }
    return steps;
}

void picture(int *out, int w, int h, double scale) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * w + x] = escape((x - w * 0.7) * scale, (y - h * 0.5) * scale, 40);
}

void horner(const double *terms, int degree, const int *at, double *values, int n) {
    for (int i = 0; i < n; i++) {
        values[i] = terms[degree];
        for (int d = degree - 1; d >= 0; d--)
            values[i] = values[i] * at[i] / 41 + terms[d];
    }
}

static double simpson(const double *values, int n) {
    double sum = values[0] + values[n - 1];
    for (int i = 1; i < n - 1; i++)
        sum += values[i] * (i % 2 ? 4 : 2);
    return sum / 3;
}

int main(int argc, char **argv) {
    int w = SIZE(160), h = 120, *out = ARRAY(int, w * h);
    double terms[10], *values = ARRAY(double, w * h);
    FILL(terms, 10, UNIT());
    picture(out, w, h, 3.0 / w);
    horner(terms, 9, out, values, w * h);
    printf("%.3g\n", simpson(values, w * h));
}
