/* Integrates a softened gravitational cluster with the leapfrog method. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BODIES 48

typedef struct { double x, y, z; } Vec;
typedef struct { Vec pos, vel, acc; double mass; } Body;

static Body bodies[BODIES];

static Vec add_scaled(Vec a, Vec b, double k)
{
    return (Vec){a.x + k * b.x, a.y + k * b.y, a.z + k * b.z};
}

static double norm2(Vec v)
{
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

void scatter(Body *b, int n)
{
    for (int i = 0; i < n; i++) {
        b[i].pos = (Vec){i * 7 % 11 - 5, i * 5 % 13 - 6, i % 5 - 2};
        b[i].vel = (Vec){-0.2 * b[i].pos.y, 0.2 * b[i].pos.x, 0};
        b[i].mass = 0.5 + i % 4 * 0.25;
    }
}

void accelerate(Body *b, int n)
{
    for (int i = 0; i < n; i++)
        b[i].acc = (Vec){0, 0, 0};
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            Vec d = add_scaled(b[j].pos, b[i].pos, -1);
            double r2 = norm2(d) + 0.5, k = 1 / (r2 * sqrt(r2));
            b[i].acc = add_scaled(b[i].acc, d, k * b[j].mass);
            b[j].acc = add_scaled(b[j].acc, d, -k * b[i].mass);
        }
}

void kick(Body *b, int n, double dt)
{
    for (Body *end = b + n; b < end; b++)
        b->vel = add_scaled(b->vel, b->acc, dt);
}

void drift(Body *b, int n, double dt)
{
    for (Body *end = b + n; b < end; b++)
        b->pos = add_scaled(b->pos, b->vel, dt);
}

double total_energy(const Body *b, int n)
{
    double e = 0;
    for (int i = 0; i < n; i++) {
        e += 0.5 * b[i].mass * norm2(b[i].vel);
        for (int j = 0; j < i; j++)
            e -= b[i].mass * b[j].mass / sqrt(norm2(add_scaled(b[i].pos, b[j].pos, -1)) + 0.5);
    }
    return e;
}

int main(int argc, char **argv)
{
    int steps = 80 * (argc > 1 ? atoi(argv[1]) : 1);
    double sum = 0;
    scatter(bodies, BODIES);
    for (int s = 0; s < steps; s++) {
        drift(bodies, BODIES, 0.001);
        accelerate(bodies, BODIES);
        kick(bodies, BODIES, 0.002);
        drift(bodies, BODIES, 0.001);
        if (s % 2 == 0)
            sum += total_energy(bodies, BODIES);
    }
    printf("energy %.1f\nradius %.2f\n", sum, sqrt(norm2(bodies[0].pos)));
    return 0;
}
