// Propagates sound through a layered box and records it at the far wall.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 20
#define INTERIOR(i) for (int i = 1; i < N - 1; i++)

static float p[N][N][N], v[N][N][N], stiffness[N][N][N], record[N][N];

static void make_layers(void) {
    INTERIOR(z) INTERIOR(y) INTERIOR(x)
        stiffness[z][y][x] = z + x / 4 < N / 2 ? 0.1f : 0.22f;
}

static float pulse(int step) {
    double t = (step % 60 - 15) / 5.0;
    return (float)((1 - 2 * t * t) * exp(-t * t));
}

void inject(float amplitude) {
    INTERIOR(y) INTERIOR(x)
        v[2][y][x] += amplitude / (1 + abs(x - 8) + abs(y - 11));
}

void update_velocity(void) {
    INTERIOR(z) INTERIOR(y) INTERIOR(x) {
        float around = p[z - 1][y][x] + p[z + 1][y][x] + p[z][y - 1][x] +
                       p[z][y + 1][x] + p[z][y][x - 1] + p[z][y][x + 1];
        v[z][y][x] += stiffness[z][y][x] * (around - 6 * p[z][y][x]);
    }
}

void update_pressure(float damping) {
    INTERIOR(z) INTERIOR(y) INTERIOR(x) {
        v[z][y][x] *= damping;
        p[z][y][x] += v[z][y][x];
    }
}

void reflect_walls(void) {
    INTERIOR(z) INTERIOR(i) {
        p[z][i][0] = p[z][i][1];
        p[z][0][i] = p[z][1][i];
    }
}

static void listen_far_wall(void) {
    INTERIOR(y) INTERIOR(x)
        record[y][x] += (float)fabs(p[N - 2][y][x]);
}

double kinetic_energy(void) {
    double e = 0;
    INTERIOR(z) INTERIOR(y) INTERIOR(x)
        e += v[z][y][x] * v[z][y][x];
    return e / 2;
}

int main(int argc, char **argv) {
    int steps = 90 * (argc > 1 ? atoi(argv[1]) : 1);
    double energy = 0;
    make_layers();
    for (int s = 0; s < steps; s++) {
        inject(pulse(s));
        update_velocity();
        update_pressure(0.98f);
        reflect_walls();
        listen_far_wall();
        if (s % 4 == 0)
            energy += kinetic_energy();
    }
    printf("energy %.4g\nheard %.3g\n", energy, record[N / 2][N / 2]);
    return 0;
}
