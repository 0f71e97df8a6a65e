// Exercises a growing string-keyed table with linear probing and deletion.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { char key[8]; uint32_t hash, value; };
struct table { struct entry *slots; size_t mask, count; };

static uint32_t hash_string(const char *s) {
    uint32_t h = 17;
    while (*s)
        h = (h ^ (unsigned char)*s++) * 0x9e3779b1u;
    return h ^ h >> 15;
}

static struct entry *probe(const struct table *t, const char *key, uint32_t hash) {
    for (size_t i = hash;; i++) {
        struct entry *e = &t->slots[i & t->mask];
        if (!e->key[0] || (e->hash == hash && strcmp(e->key, key) == 0))
            return e;
    }
}

void table_resize(struct table *t, size_t capacity) {
    struct table old = *t;
    t->slots = calloc(capacity, sizeof *t->slots);
    if (!t->slots)
        exit(1);
    t->mask = capacity - 1;
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].key[0])
            *probe(t, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

void table_put(struct table *t, const char *key, uint32_t value) {
    if (t->count * 3 > t->mask * 2)
        table_resize(t, 2 * (t->mask + 1));
    uint32_t hash = hash_string(key);
    struct entry *e = probe(t, key, hash);
    if (!e->key[0]) {
        strcpy(e->key, key);
        e->hash = hash;
        t->count++;
    }
    e->value = value;
}

uint32_t table_get(const struct table *t, const char *key) {
    const struct entry *e = probe(t, key, hash_string(key));
    return e->key[0] ? e->value : 0;
}

bool table_remove(struct table *t, const char *key) {
    size_t hole = (size_t)(probe(t, key, hash_string(key)) - t->slots);
    if (!t->slots[hole].key[0])
        return false;
    for (size_t i = (hole + 1) & t->mask; t->slots[i].key[0]; i = (i + 1) & t->mask)
        if (((i - t->slots[i].hash) & t->mask) >= ((i - hole) & t->mask)) {
            t->slots[hole] = t->slots[i];
            hole = i;
        }
    t->slots[hole].key[0] = '\0';
    t->count--;
    return true;
}

static void spell(char *out, uint32_t n) {
    do
        *out++ = (char)('a' + n % 7);
    while (n /= 7);
    *out = '\0';
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, removed = 0;
    struct table t = {0};
    uint32_t rng = 6, sum = 0;
    char key[8];
    table_resize(&t, 16);
    for (int i = 0; i < 14000 * scale; i++) {
        rng = rng * 69069u + 5;
        spell(key, rng >> 21);
        switch (rng >> 14 & 3) {
        case 0: removed += table_remove(&t, key); break;
        case 1: table_put(&t, key, sum ^ rng); break;
        default: sum += table_get(&t, key);
        }
    }
    printf("entries %zu\nremoved %d\nsum %08x\n", t.count, removed, sum);
    free(t.slots);
    return 0;
}
