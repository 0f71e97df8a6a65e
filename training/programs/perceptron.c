// Trains a network with one hidden layer by stochastic gradient descent.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUTS = 32, HIDDEN = 24 };

struct network {
    float w1[HIDDEN][INPUTS], bias[HIDDEN], w2[HIDDEN];
    float hidden[HIDDEN], delta[HIDDEN];
};

static struct network net;
static unsigned long long state = 9;

static void draw(float *out, int n, float spread) {
    for (int i = 0; i < n; i++) {
        state = state * 2862933555777941757ull + 3037000493ull;
        out[i] = spread * ((int)(state >> 52) - 2048) / 2048;
    }
}

static float label(const float *x) {
    float score = 0;
    for (int i = 0; i < INPUTS; i += 2)
        score += i % 3 ? x[i] : -x[i + 1];
    return score > 0;
}

static float sigmoid(float z) { return (float)(1 / (1 + exp(-z))); }

void hidden_layer(struct network *restrict n, const float *restrict x) {
    for (int h = 0; h < HIDDEN; h++) {
        float z = n->bias[h];
        for (int i = 0; i < INPUTS; i++)
            z += n->w1[h][i] * x[i];
        n->hidden[h] = z > 0 ? z : 0.1f * z;
    }
}

float predict(struct network *n, const float *x) {
    float z = 0;
    hidden_layer(n, x);
    for (int h = 0; h < HIDDEN; h++)
        z += n->w2[h] * n->hidden[h];
    return sigmoid(z);
}

void backpropagate(struct network *n, float step) {
    for (int h = 0; h < HIDDEN; h++) {
        n->delta[h] = step * n->w2[h] * (n->hidden[h] > 0 ? 1 : 0.1f);
        n->w2[h] -= step * n->hidden[h];
    }
}

void descend(struct network *restrict n, const float *restrict x) {
    for (int h = 0; h < HIDDEN; h++) {
        n->bias[h] -= n->delta[h];
        for (int i = 0; i < INPUTS; i++)
            n->w1[h][i] -= n->delta[h] * x[i];
    }
}

int main(int argc, char **argv) {
    int samples = 1000 * (argc > 1 ? atoi(argv[1]) : 1), right = 0;
    float x[INPUTS];
    double loss = 0;
    for (int h = 0; h < HIDDEN; h++)
        draw(net.w1[h], INPUTS, 0.2f);
    draw(net.w2, HIDDEN, 0.3f);
    for (int s = 0; s < samples; s++) {
        draw(x, INPUTS, 1);
        float error = predict(&net, x) - label(x);
        right += fabs(error) < 0.5;
        loss += error * error;
        backpropagate(&net, 0.005f * error);
        descend(&net, x);
    }
    printf("right %d\nloss %.1f\n", right, loss);
    return 0;
}
