// Simulates a two-level write-back cache under several access patterns.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WAYS = 4, LINE_BYTES = 32, MEMORY_CYCLES = 90 };

typedef struct { uint32_t block, stamp; bool valid, dirty; } Line;
typedef struct Cache {
    Line lines[128][WAYS];
    uint32_t sets, latency, tick, hits, writebacks;
    struct Cache *below;
} Cache;
typedef uint32_t (*Pattern)(uint32_t step);

static uint32_t streaming(uint32_t step) { return step * 8 % 65536; }

static uint32_t column_walk(uint32_t step) { return step % 24 * 544 + step / 24 % 64 * 4; }

static uint32_t hot_and_cold(uint32_t step) {
    uint32_t h = step * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0x2545f491u;
    return h >> 29 ? h >> 8 & 2047 : h >> 8 & 0xfffff;
}

static Line *lookup(Line *set, uint32_t block) {
    for (int w = 0; w < WAYS; w++)
        if (set[w].valid && set[w].block == block)
            return &set[w];
    return NULL;
}

static Line *least_recent(Line *set) {
    Line *oldest = set;
    for (int w = 0; w < WAYS; w++) {
        if (!set[w].valid)
            return &set[w];
        if (set[w].stamp < oldest->stamp)
            oldest = &set[w];
    }
    return oldest;
}

uint32_t touch(Cache *c, uint32_t block, bool write) {
    if (!c)
        return MEMORY_CYCLES;
    uint32_t cycles = c->latency;
    Line *set = c->lines[block & (c->sets - 1)], *line = lookup(set, block);
    if (line) {
        c->hits++;
    } else {
        line = least_recent(set);
        if (line->dirty) {
            c->writebacks++;
            cycles += touch(c->below, line->block, true);
        }
        cycles += touch(c->below, block, false);
        *line = (Line){.block = block, .valid = true};
    }
    line->stamp = ++c->tick;
    line->dirty |= write;
    return cycles;
}

uint32_t flush(Cache *c) {
    uint32_t cycles = 0;
    for (uint32_t s = 0; s < c->sets; s++)
        for (Line *line = c->lines[s]; line < c->lines[s] + WAYS; line++)
            if (line->dirty) {
                cycles += touch(c->below, line->block, true);
                line->dirty = false;
            }
    return cycles;
}

uint32_t replay(Cache *c, Pattern pattern, uint32_t first, uint32_t count) {
    uint32_t cycles = 0;
    for (uint32_t i = 0; i < count; i++)
        cycles += touch(c, pattern(first + i) / LINE_BYTES, i % 5 == 0);
    return cycles + flush(c);
}

int main(int argc, char **argv) {
    static const Pattern patterns[] = {streaming, column_walk, hot_and_cold};
    static Cache l2 = {.sets = 128, .latency = 12}, l1 = {.sets = 16, .latency = 2, .below = &l2};
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    uint32_t cycles = 0;
    for (int r = 0; r < 60 * scale; r++)
        cycles += replay(&l1, patterns[r % 3], cycles, 700);
    printf("cycles %u\nhits %u %u\nwritebacks %u\n", cycles, l1.hits, l2.hits, l2.writebacks);
    return 0;
}
