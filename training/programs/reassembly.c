// Reassembles datagrams from shuffled, repeated and damaged fragments.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER = 5, CHUNK = 24, FLOWS = 8, MAX_PARTS = 12, MAGIC = 0xa7 };
enum verdict { STORED, COMPLETE, REPEATED, DAMAGED };

struct header { uint16_t id; uint8_t index, parts; };
struct flow { uint16_t id, seen; uint8_t data[MAX_PARTS * CHUNK]; };

static struct flow flows[FLOWS];
static uint32_t rng = 1, delivered;

static uint32_t below(uint32_t n) {
    rng = rng * 1103515245u + 7u;
    return (rng >> 16) * n >> 16;
}

static void put_be16(uint8_t *p, unsigned v) {
    p[0] = (uint8_t)(v >> 8);
    p[1] = (uint8_t)v;
}

void make_fragment(uint8_t *wire, unsigned id) {
    wire[0] = below(40) ? MAGIC : 0;
    put_be16(wire + 1, id);
    wire[4] = (uint8_t)(2 + id % 5);
    wire[3] = (uint8_t)below(wire[4]);
    for (unsigned i = 0; i < CHUNK; i++)
        wire[HEADER + i] = (uint8_t)(id * 3 + wire[3] * i);
}

static bool parse_header(const uint8_t *wire, struct header *h) {
    h->id = (uint16_t)(wire[1] << 8 | wire[2]);
    h->index = wire[3];
    h->parts = wire[4];
    return wire[0] == MAGIC && h->parts <= MAX_PARTS && h->index < h->parts;
}

struct flow *find_flow(uint16_t id) {
    struct flow *victim = flows;
    for (struct flow *f = flows; f < flows + FLOWS; f++) {
        if (f->seen && f->id == id)
            return f;
        if (!f->seen || (victim->seen && (uint16_t)(id - f->id + 16) > (uint16_t)(id - victim->id + 16)))
            victim = f;
    }
    victim->id = id;
    victim->seen = 0;
    return victim;
}

static void deliver(const uint8_t *data, size_t n) {
    for (size_t i = 0; i < n; i += 2)
        delivered = delivered * 17 + (uint32_t)(data[i] << 8 | data[i + 1]);
}

enum verdict receive(const uint8_t *wire) {
    struct header h;
    if (!parse_header(wire, &h))
        return DAMAGED;
    struct flow *f = find_flow(h.id);
    if (f->seen & 1u << h.index)
        return REPEATED;
    f->seen |= 1u << h.index;
    memcpy(f->data + h.index * CHUNK, wire + HEADER, CHUNK);
    if (f->seen != (1u << h.parts) - 1)
        return STORED;
    deliver(f->data, (size_t)h.parts * CHUNK);
    f->seen = 0;
    return COMPLETE;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1, count[4] = {0};
    uint8_t wire[HEADER + CHUNK];
    for (int i = 0; i < 22000 * scale; i++) {
        make_fragment(wire, (i / 16 + below(6)) & 0xffff);
        count[receive(wire)]++;
    }
    printf("complete %d repeated %d damaged %d\n", count[COMPLETE], count[REPEATED], count[DAMAGED]);
    printf("payload %08x\n", delivered);
    return 0;
}
