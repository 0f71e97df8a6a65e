// What the programs of this folder share: inputs that are the same on each run.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type, count) ((type *)calloc(count, sizeof(type)))
#define SIZE(usual) (argc > 1 ? atoi(argv[1]) : usual)

static uint32_t draw(void) {
    static uint32_t state = 2463534242u;
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return state >> 4;
}

#define UNIT() (draw() % 1000 / 1000.0)
#define FILL(array, count, value) for (int fill = 0; fill < (count); fill++) (array)[fill] = value
