// Spreads particles on a mesh, and pushes them with its field.
#include "nests.h"

typedef struct { float x, y, vx, vy; } Particle;

static void deposit(const Particle *p, int count, float *mesh, int side) {
    for (int i = 0; i < count; i++) {
        int cx = p[i].x, cy = p[i].y;
        float fx = p[i].x - cx, fy = p[i].y - cy;
        mesh[cy * side + cx] += (1 - fx) * (1 - fy);
        mesh[cy * side + cx + 1] += fx * (1 - fy);
        mesh[(cy + 1) * side + cx] += (1 - fx) * fy;
        mesh[(cy + 1) * side + cx + 1] += fx * fy;
    }
}

void push(Particle *p, int count, const float *mesh, int side) {
    for (Particle *end = p + count; p < end; p++) {
        int cell = (int)p->y * side + (int)p->x;
        p->vx += (mesh[cell] - mesh[cell + 1]) / 4096;
        p->vy += (mesh[cell] - mesh[cell + side]) / 4096;
        p->x = fminf(fmaxf(p->x + p->vx, 0), side - 2);
        p->y = fminf(fmaxf(p->y + p->vy, 0), side - 2);
    }
}

void fade(float *mesh, int side, float kept) {
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            mesh[y * side + x] *= kept;
}

int main(int argc, char **argv) {
    int side = SIZE(40), count = 6000;
    Particle *p = ARRAY(Particle, count);
    float *mesh = ARRAY(float, side * side);
    for (int i = 0; i < count; i++)
        p[i].x = UNIT() * (side - 2), p[i].y = UNIT() * (side - 2);
    for (int t = 0; t < 20; t++) {
        fade(mesh, side, 0.5f);
        deposit(p, count, mesh, side);
        push(p, count, mesh, side);
    }
    printf("%.2g\n", mesh[side * side / 2 + 5]);
}
