// Packs cargo by dynamic programming and compares the result with a greedy choice.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEMS 40
#define LIMIT 500

struct item { int weight, value; };

static struct item items[ITEMS];
static int best[ITEMS + 1][LIMIT + 1];

static void restock(uint32_t key) {
    for (int i = 0; i < ITEMS; i++) {
        key = key * 747796405u + 2891336453u;
        items[i].weight = 5 + (int)(key >> 26);
        items[i].value = items[i].weight + (int)(key >> 12 & 63);
    }
}

void extend(int *restrict next, const int *restrict prev, struct item it) {
    for (int w = 0; w < it.weight; w++)
        next[w] = prev[w];
    for (int w = it.weight; w <= LIMIT; w++) {
        int with = prev[w - it.weight] + it.value;
        next[w] = with > prev[w] ? with : prev[w];
    }
}

int pack(void) {
    for (int i = 0; i < ITEMS; i++)
        extend(best[i + 1], best[i], items[i]);
    return best[ITEMS][LIMIT];
}

static uint64_t chosen(int i, int room) {
    if (i == 0)
        return 0;
    if (best[i][room] == best[i - 1][room])
        return chosen(i - 1, room);
    return chosen(i - 1, room - items[i - 1].weight) | UINT64_C(1) << (i - 1);
}

uint32_t exact_fits(void) {
    uint32_t ways[LIMIT + 1] = {1};
    for (int i = 0; i < ITEMS; i++)
        for (int w = LIMIT; w >= items[i].weight; w--)
            ways[w] += ways[w - items[i].weight];
    return ways[LIMIT];
}

void order_by_density(void) {
    for (int i = 1; i < ITEMS; i++) {
        struct item it = items[i];
        int j = i;
        for (; j && items[j - 1].value * it.weight < it.value * items[j - 1].weight; j--)
            items[j] = items[j - 1];
        items[j] = it;
    }
}

static int greedy(int room) {
    int value = 0;
    for (const struct item *it = items; it < items + ITEMS; it++)
        if (it->weight <= room) {
            room -= it->weight;
            value += it->value;
        }
    return value;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    uint64_t mix = 1;
    long gain = 0;
    for (int r = 0; r < 40 * scale; r++) {
        restock((uint32_t)mix);
        gain += pack();
        mix = mix * 33 + chosen(ITEMS, LIMIT) + exact_fits();
        order_by_density();
        gain -= greedy(LIMIT);
    }
    printf("gain %ld\nchoices %llx\n", gain, (unsigned long long)mix);
    return 0;
}
