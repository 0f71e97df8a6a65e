/* Shortest routes over a grid of roads, with a binary heap. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct edge { int to, length; };
struct entry { int distance, node; };
struct graph { int nodes, *first; struct edge *edges; };

static void push(struct entry *heap, int *size, struct entry e) {
  int i = (*size)++;
  for (; i > 0 && heap[(i - 1) / 2].distance > e.distance; i = (i - 1) / 2)
    heap[i] = heap[(i - 1) / 2];
  heap[i] = e;
}

static struct entry pop(struct entry *heap, int *size) {
  struct entry top = heap[0], last = heap[--*size];
  int i = 0;
  while (2 * i + 1 < *size) {
    int child = 2 * i + 1;
    if (child + 1 < *size && heap[child + 1].distance < heap[child].distance)
      child++;
    if (heap[child].distance >= last.distance)
      break;
    heap[i] = heap[child];
    i = child;
  }
  heap[i] = last;
  return top;
}

void dijkstra(const struct graph *g, int source, int *distance) {
  struct entry *heap = malloc((g->first[g->nodes] + 1) * sizeof *heap);
  int size = 0;
  for (int i = 0; i < g->nodes; i++)
    distance[i] = INT_MAX;
  distance[source] = 0;
  push(heap, &size, (struct entry){0, source});
  while (size > 0) {
    struct entry e = pop(heap, &size);
    if (e.distance > distance[e.node])
      continue;
    for (int i = g->first[e.node]; i < g->first[e.node + 1]; i++) {
      int to = g->edges[i].to, through = e.distance + g->edges[i].length;
      if (through < distance[to]) {
        distance[to] = through;
        push(heap, &size, (struct entry){through, to});
      }
    }
  }
  free(heap);
}

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 200, count = 0;
  struct graph g = {side * side, malloc((side * side + 1) * sizeof(int)), malloc(4 * side * side * sizeof(struct edge))};
  unsigned seed = 7;
  for (int node = 0; node < g.nodes; node++) {
    int neighbours[] = {node - side, node + side, node % side ? node - 1 : -1, (node + 1) % side ? node + 1 : -1};
    g.first[node] = count;
    for (int i = 0; i < 4; i++) {
      seed = seed * 1103515245 + 12345;
      if (neighbours[i] >= 0 && neighbours[i] < g.nodes)
        g.edges[count++] = (struct edge){neighbours[i], 1 + (seed >> 16) % 100};
    }
  }
  g.first[g.nodes] = count;
  int *distance = malloc(g.nodes * sizeof *distance);
  for (int trip = 0; trip < 20; trip++) {
    dijkstra(&g, trip * 1999 % g.nodes, distance);
    long total = 0;
    for (int i = 0; i < g.nodes; i++)
      total += distance[i];
    printf("%ld\n", total);
  }
}
