// Seals and opens records with a toy add-rotate-xor cipher and a polynomial tag.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { uint32_t key[8], nonce; } Cipher;

static inline uint32_t rotate(uint32_t v, int n) { return v << n | v >> (32 - n); }

static void store_le32(uint8_t *p, uint32_t v) {
    for (int i = 0; i < 4; i++)
        p[i] = (uint8_t)(v >> 8 * i);
}

static void stir(uint32_t *s, int a, int b, int c, int d) {
    s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 15);
    s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 11);
    s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 9);
    s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 5);
}

void keystream(const Cipher *c, uint32_t counter, uint8_t out[64]) {
    uint32_t start[16] = {0x70617373, 0x776f7264, counter, c->nonce}, s[16];
    memcpy(start + 8, c->key, sizeof c->key);
    memcpy(s, start, sizeof s);
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < 4; i++)
            stir(s, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            stir(s, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        store_le32(out + 4 * i, s[i] + start[i]);
}

void apply(const Cipher *c, uint8_t *data, size_t n) {
    uint8_t pad[64];
    for (uint32_t counter = 0; n > 0; counter++) {
        size_t take = n < sizeof pad ? n : sizeof pad;
        keystream(c, counter, pad);
        for (size_t i = 0; i < take; i++)
            data[i] ^= pad[i];
        data += take;
        n -= take;
    }
}

static uint32_t tag_of(const Cipher *c, const uint8_t *data, size_t n) {
    uint64_t sum = n, point = c->key[0] >> 2 | 1;
    for (size_t i = 0; i < n; i += 2) {
        unsigned pair = data[i] | (i + 1 < n ? data[i + 1] << 8 : 0);
        sum = (sum + pair) * point % 0x7fffffff;
    }
    return (uint32_t)sum;
}

uint32_t seal(Cipher *c, uint8_t *data, size_t n) {
    c->nonce++;
    apply(c, data, n);
    return tag_of(c, data, n);
}

bool unseal(const Cipher *c, uint8_t *data, size_t n, uint32_t tag) {
    if (tag_of(c, data, n) != tag)
        return false;
    apply(c, data, n);
    return true;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, opened = 0;
    Cipher c = {{271828, 18, 28, 45, 90, 45, 23, 53}, 0};
    uint8_t record[512] = "meet at the old mill";
    uint32_t tag = 0;
    for (int r = 0; r < 240 * scale; r++) {
        size_t n = 100 + tag % 400;
        tag = seal(&c, record, n);
        if (r % 9 == 0)
            record[tag % n] ^= 4;
        opened += unseal(&c, record, n, tag);
        c.key[r % 8] += tag;
    }
    printf("opened %d\ntag %08x\n", opened, tag);
    return 0;
}
