// Streams and relaxes the populations of a lattice gas.
#include "nests.h"

#define F(f, x, y, d) f[((d) * ny + (y)) * nx + (x)]

static void stream(const float *from, float *to, int nx, int ny) {
    for (int y = 1; y < ny - 1; y++)
        for (int x = 1; x < nx - 1; x++) {
            F(to, x, y, 0) = F(from, x - 1, y, 0);
            F(to, x, y, 1) = F(from, x + 1, y, 1);
            F(to, x, y, 2) = F(from, x, y - 1, 2);
            F(to, x, y, 3) = F(from, x, y + 1, 3);
        }
}

static void collide(const float *from, float *to, int nx, int ny, float rate) {
    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
            float density = 0;
            for (int d = 0; d < 4; d++)
                density += F(from, x, y, d);
            for (int d = 0; d < 4; d++)
                F(to, x, y, d) = F(from, x, y, d) + rate * (density / 4 - F(from, x, y, d));
        }
}

int main(int argc, char **argv) {
    int nx = SIZE(56), ny = 40;
    float *a = ARRAY(float, 4 * nx * ny), *b = ARRAY(float, 4 * nx * ny);
    FILL(a, 4 * nx * ny, UNIT());
    for (int t = 0; t < 50; t++) {
        stream(a, b, nx, ny);
        collide(b, a, nx, ny, 0.6f);
    }
    printf("%.3g\n", F(a, 20, 20, 1));
}
