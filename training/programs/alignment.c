// Compares mutating gene sequences by edit distance and local alignment.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEN 96

static char gene[LEN], copy[LEN];
static short cost[LEN + 1][LEN + 1];
static unsigned seed = 314;

static unsigned roll(unsigned n) {
    seed = seed * 214013u + 2531011u;
    return (seed >> 16) % n;
}

static int min3(int a, int b, int c) {
    if (b < a) a = b;
    return c < a ? c : a;
}

void mutate(char *s, int edits) {
    while (edits-- > 0) {
        unsigned at = roll(LEN - 1);
        switch (roll(4)) {
        case 0: memmove(s + at + 1, s + at, LEN - at - 1); break;
        case 1: memmove(s + at, s + at + 1, LEN - at - 1); break;
        default: s[at] = "ACGT"[roll(4)];
        }
    }
}

int edit_distance(const char *a, const char *b) {
    for (short i = 0; i <= LEN; i++)
        cost[i][0] = cost[0][i] = i;
    for (int i = 1; i <= LEN; i++)
        for (int j = 1; j <= LEN; j++)
            cost[i][j] = (short)min3(cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                     cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
    return cost[LEN][LEN];
}

static int count_gaps(void) {
    int i = LEN, j = LEN, gaps = 0;
    while (i > 0 && j > 0) {
        if (cost[i][j] == cost[i - 1][j] + 1) i--, gaps++;
        else if (cost[i][j] == cost[i][j - 1] + 1) j--, gaps++;
        else i--, j--;
    }
    return gaps + i + j;
}

int local_score(const char *a, const char *b) {
    int row[LEN + 1] = {0}, best = 0;
    for (int i = 0; i < LEN; i++)
        for (int j = 1, diagonal = 0; j <= LEN; j++) {
            int s = -min3(2 - row[j], 2 - row[j - 1], (a[i] == b[j - 1] ? -2 : 1) - diagonal);
            diagonal = row[j];
            row[j] = s > 0 ? s : 0;
            if (s > best) best = s;
        }
    return best;
}

int longest_run(const char *a, const char *b) {
    int best = 0;
    for (int shift = 0; shift < LEN; shift++)
        for (int i = 0, run = 0; i + shift < LEN; i++) {
            run = a[i] == b[i + shift] ? run + 1 : 0;
            if (run > best) best = run;
        }
    return best;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    long distance = 0, gaps = 0, score = 0;
    for (int i = 0; i < LEN; i++)
        gene[i] = "ACGT"[roll(4)];
    for (int r = 0; r < 14 * scale; r++) {
        memcpy(copy, gene, LEN);
        mutate(gene, 20);
        distance += edit_distance(gene, copy);
        gaps += count_gaps();
        score += local_score(gene, copy) + longest_run(gene, copy);
    }
    printf("distance %ld\ngaps %ld\nscore %ld\n", distance, gaps, score);
    return 0;
}
