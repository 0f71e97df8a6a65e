// Folds a strand of RNA, and brackets a chain of products.
#include "nests.h"

static int pairs(char a, char b) { return a + b == 3; }

int fold(const char *strand, int *best, int n) {
    for (int i = n - 2; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            best[i * n + j] = best[(i + 1) * n + j - 1] + (j > i + 1 && pairs(strand[i], strand[j]));
            for (int k = i; k < j; k++)
                if (best[i * n + k] + best[(k + 1) * n + j] > best[i * n + j])
                    best[i * n + j] = best[i * n + k] + best[(k + 1) * n + j];
        }
    return best[n - 1];
}

static long bracket(int n, const int *side, long cost[n][n]) {
    for (int span = 1; span < n; span++)
        for (int i = 0, j = span; j < n; i++, j++) {
            long least = 1L << 60;
            for (int k = i; k < j; k++) {
                long own = cost[i][k] + cost[k + 1][j] + side[i] * side[k + 1] * side[j + 1];
                least = own < least ? own : least;
            }
            cost[i][j] = least;
        }
    return cost[0][n - 1];
}

int main(int argc, char **argv) {
    int n = SIZE(110), *side = ARRAY(int, n + 1);
    char *strand = ARRAY(char, n);
    FILL(strand, n, draw() % 4);
    FILL(side, n + 1, 2 + draw() % 40);
    printf("%d %ld\n", fold(strand, ARRAY(int, n * n), n), bracket(n, side, calloc(n * n, sizeof(long))));
}
