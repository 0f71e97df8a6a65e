// Decodes and scores a hidden Markov model.
#include "nests.h"

typedef struct { int states, symbols; float *move, *emit; } Model;

void forward(const Model *m, const int *seen, float *alpha, int length) {
    for (int t = 1; t < length; t++) {
        float total = 0;
        for (int to = 0; to < m->states; to++) {
            float sum = 0;
            for (int from = 0; from < m->states; from++)
                sum += alpha[(t - 1) * m->states + from] * m->move[from * m->states + to];
            total += alpha[t * m->states + to] = sum * m->emit[to * m->symbols + seen[t]];
        }
        for (int s = 0; s < m->states; s++)
            alpha[t * m->states + s] /= total;
    }
}

static void viterbi(const float *move, const float *emit, const int *seen, float *score, int *back, int n, int k, int length) {
    for (int t = 1; t < length; t++)
        for (int to = 0; to < n; to++) {
            int best = 0;
            for (int from = 1; from < n; from++)
                if (score[(t - 1) * n + from] + move[from * n + to] > score[(t - 1) * n + best] + move[best * n + to])
                    best = from;
            back[t * n + to] = best;
            score[t * n + to] = score[(t - 1) * n + best] + move[best * n + to] + emit[to * k + seen[t]];
        }
}

int main(int argc, char **argv) {
    int n = SIZE(24), k = 8, length = 400, *seen = ARRAY(int, length), *back = ARRAY(int, length * n);
    Model m = {n, k, ARRAY(float, n * n), ARRAY(float, n * k)};
    float *table = ARRAY(float, length * n);
    FILL(m.move, n * n, 0.01 + UNIT());
    FILL(m.emit, n * k, 0.01 + UNIT());
    FILL(seen, length, draw() % k);
    FILL(table, n, 1);
    forward(&m, seen, table, length);
    printf("%.3g\n", table[length * n - 1]);
    viterbi(m.move, m.emit, seen, table, back, n, k, length);
    printf("%.4g\n", table[length * n - 1]);
}
