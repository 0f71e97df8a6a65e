// Builds Huffman codes from symbol weights and round-trips messages through them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOLS = 32, NODES = 2 * SYMBOLS - 1, LENGTH = 1024 };

static struct node { int weight, child[2], taken; } tree[NODES];
static struct code { uint32_t bits; int length; } codes[SYMBOLS];
static uint8_t message[LENGTH], decoded[LENGTH], packed[LENGTH * 4];

static void compose(uint32_t seed) {
    for (int s = 0; s < SYMBOLS; s++)
        tree[s] = (struct node){.weight = 1 + (int)(seed >> s & 3) + 200 / (s + 1)};
    for (int i = 0; i < LENGTH; i++) {
        seed = seed * 1664525u + 12345u;
        message[i] = (uint8_t)((seed >> 27) * (seed >> 20 & 31) / 31);
    }
}

static int take_lightest(int count) {
    int best = -1;
    for (int i = 0; i < count; i++)
        if (!tree[i].taken && (best < 0 || tree[i].weight < tree[best].weight))
            best = i;
    tree[best].taken = 1;
    return best;
}

void build_tree(void) {
    for (int n = SYMBOLS; n < NODES; n++) {
        int a = take_lightest(n), b = take_lightest(n);
        tree[n] = (struct node){tree[a].weight + tree[b].weight, {a, b}, 0};
    }
}

void assign_codes(int n, uint32_t bits, int length) {
    if (n < SYMBOLS) {
        codes[n] = (struct code){bits, length};
        return;
    }
    assign_codes(tree[n].child[0], bits, length + 1);
    assign_codes(tree[n].child[1], bits | 1u << length, length + 1);
}

size_t encode(const uint8_t *in, size_t n, uint8_t *out) {
    uint64_t pending = 0;
    size_t used = 0;
    int held = 0;
    for (size_t i = 0; i < n; i++) {
        pending |= (uint64_t)codes[in[i]].bits << held;
        for (held += codes[in[i]].length; held >= 8; held -= 8, pending >>= 8)
            out[used++] = (uint8_t)pending;
    }
    if (held)
        out[used++] = (uint8_t)pending;
    return used;
}

static int next_bit(const uint8_t *in, size_t *position) {
    size_t at = (*position)++;
    return in[at / 8] >> at % 8 & 1;
}

void decode(const uint8_t *in, uint8_t *out, size_t n) {
    size_t position = 0;
    while (n--) {
        int at = NODES - 1;
        while (at >= SYMBOLS)
            at = tree[at].child[next_bit(in, &position)];
        *out++ = (uint8_t)at;
    }
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, intact = 0;
    size_t bytes = 0;
    for (int r = 0; r < 24 * scale; r++) {
        compose((uint32_t)bytes * 2654435761u);
        build_tree();
        assign_codes(NODES - 1, 0, 0);
        bytes += encode(message, LENGTH, packed);
        decode(packed, decoded, LENGTH);
        intact += memcmp(message, decoded, LENGTH) == 0;
    }
    printf("bytes %zu\nintact %d\n", bytes, intact);
    return 0;
}
