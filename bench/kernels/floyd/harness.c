#include "../../common.h"

void shortest_paths(int n, int distance[n][n]);

int main(void) {
  enum { N = 420, FAR = 1000000 };
  static int distance[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      distance[i][j] = i == j ? 0 : next_random() % 10 ? FAR : 1 + next_random() % 100;
  shortest_paths(N, distance);
  printf("%08x\n", checksum(distance, sizeof distance));
}
