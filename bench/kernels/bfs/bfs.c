/* Breadth-first search from several sources in a sparse graph. */
#include "../../common.h"

static void search(int nodes, const int *first, const int *edges, int source, int *distance, int *queue) {
  for (int i = 0; i < nodes; i++)
    distance[i] = -1;
  int head = 0, tail = 0;
  distance[source] = 0;
  queue[tail++] = source;
  while (head < tail) {
    int node = queue[head++];
    for (int e = first[node]; e < first[node + 1]; e++)
      if (distance[edges[e]] < 0) {
        distance[edges[e]] = distance[node] + 1;
        queue[tail++] = edges[e];
      }
  }
}

int main(int argc, char **argv) {
  int nodes = argc > 1 ? atoi(argv[1]) : 8000;
  int *first = malloc((nodes + 1) * sizeof *first), *edges = malloc(nodes * 9 * sizeof *edges);
  int *distance = malloc(nodes * sizeof *distance), *queue = malloc(nodes * sizeof *queue);
  first[0] = 0;
  for (int i = 0; i < nodes; i++) {
    first[i + 1] = first[i] + 2 + next_random() % 8;
    for (int e = first[i]; e < first[i + 1]; e++)
      edges[e] = next_random() % nodes;
  }
  for (int source = 0; source < 40; source++) {
    search(nodes, first, edges, source, distance, queue);
    printf("%08x\n", checksum(distance, nodes * sizeof *distance));
  }
}
