// Encodes Reed-Solomon blocks over GF(256) and repairs one damaged byte in each.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATA 56
#define PARITY 8
#define BLOCK (DATA + PARITY)

static uint8_t gf_exp[510], gf_log[256], generator[PARITY + 1] = {1};

static void gf_init(void) {
    unsigned x = 1;
    for (int i = 0; i < 255; i++) {
        gf_exp[i] = gf_exp[i + 255] = (uint8_t)x;
        gf_log[x] = (uint8_t)i;
        x = x << 1 ^ (x & 0x80 ? 0x11d : 0);
    }
}

static uint8_t gf_mul(uint8_t a, uint8_t b) {
    return a && b ? gf_exp[gf_log[a] + gf_log[b]] : 0;
}

static void make_generator(void) {
    for (int root = 0; root < PARITY; root++)
        for (int i = root + 1; i > 0; i--)
            generator[i] ^= gf_mul(generator[i - 1], gf_exp[root]);
}

void rs_encode(uint8_t *block) {
    uint8_t reg[PARITY + 1] = {0};
    for (int i = 0; i < DATA; i++) {
        uint8_t feedback = block[i] ^ reg[0];
        for (int j = 0; j < PARITY; j++)
            reg[j] = reg[j + 1] ^ gf_mul(feedback, generator[j + 1]);
    }
    memcpy(block + DATA, reg, PARITY);
}

static uint8_t evaluate(const uint8_t *poly, int n, uint8_t x) {
    uint8_t y = 0;
    while (n--)
        y = gf_mul(y, x) ^ *poly++;
    return y;
}

bool rs_syndromes(const uint8_t *block, uint8_t *s) {
    uint8_t any = 0;
    for (int i = 0; i < PARITY; i++)
        any |= s[i] = evaluate(block, BLOCK, gf_exp[i]);
    return any != 0;
}

bool rs_repair(uint8_t *block, const uint8_t *s) {
    for (int power = 0; power < BLOCK; power++) {
        int i = 1;
        while (i < PARITY && s[i] == gf_mul(s[i - 1], gf_exp[power]))
            i++;
        if (i == PARITY) {
            block[BLOCK - 1 - power] ^= s[0];
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, repaired = 0;
    uint8_t block[BLOCK], syndromes[PARITY];
    uint32_t rng = 12;
    gf_init();
    make_generator();
    for (int r = 0; r < 260 * scale; r++) {
        for (int i = 0; i < DATA; i++) {
            rng = rng * 69069u + 1;
            block[i] = (uint8_t)(rng >> 24);
        }
        rs_encode(block);
        block[(rng >> 10) % BLOCK] ^= (uint8_t)(rng >> 16);
        if (rs_syndromes(block, syndromes))
            repaired += rs_repair(block, syndromes);
        rng += block[BLOCK - 1];
    }
    printf("repaired %d\nstate %08x\n", repaired, rng);
    return 0;
}
