// Ranks the nodes of a graph, relaxes its edges, and joins its parts.
#include "nests.h"

typedef struct { int from, to, weight; } Edge;

void rank(const Edge *edges, int m, const int *degree, const double *old, double *new, int n) {
    for (int v = 0; v < n; v++)
        new[v] = 0.15 / n;
    for (int e = 0; e < m; e++)
        new[edges[e].to] += 0.85 * old[edges[e].from] / degree[edges[e].from];
}

static int relax(const Edge *edges, int m, int *far) {
    int changed = 0;
    for (int e = 0; e < m; e++)
        if (far[edges[e].from] + edges[e].weight < far[edges[e].to]) {
            far[edges[e].to] = far[edges[e].from] + edges[e].weight;
            changed++;
        }
    return changed;
}

static int root(int *parent, int v) {
    while (parent[v] != v)
        v = parent[v] = parent[parent[v]];
    return v;
}

int main(int argc, char **argv) {
    int n = SIZE(3000), m = 4 * n, parts = n, *degree = ARRAY(int, n), *far = ARRAY(int, n), *parent = ARRAY(int, n);
    Edge *edges = ARRAY(Edge, m);
    double *ranks = ARRAY(double, 2 * n);
    for (int v = 0; v < n; v++)
        far[v] = v ? 1 << 20 : 0, parent[v] = v;
    for (int e = 0; e < m; e++) {
        edges[e].from = e % n, edges[e].to = draw() % n, edges[e].weight = draw() % 50;
        degree[e % n]++;
        int a = root(parent, edges[e].from), b = root(parent, edges[e].to);
        parts -= a != b, parent[a] = b;
    }
    for (int round = 0; round < 16; round++)
        rank(edges, m, degree, ranks + round % 2 * n, ranks + (round + 1) % 2 * n, n);
    while (relax(edges, m, far)) {}
    printf("%d %d %.3g\n", parts, far[n / 2], ranks[7]);
}
