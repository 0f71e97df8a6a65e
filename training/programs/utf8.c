// Transcodes damaged UTF-8 to UTF-16 and measures its display width.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHARS 600
#define REPLACEMENT 0xfffdu

static uint8_t bytes[CHARS * 4];
static uint16_t units[CHARS * 4];

static uint32_t pick_character(uint32_t r) {
    switch (r >> 29) {
    case 0: return 0x300 + (r >> 8) % 0x200;
    case 1: return 0x4e00 + (r >> 8) % 0x5000;
    case 2: return 0x1f600 + (r >> 8) % 0x50;
    default: return ' ' + (r >> 8) % 95;
    }
}

int put_utf8(uint8_t *out, uint32_t c) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    int n = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
    for (int i = n - 1; i > 0; i--, c >>= 6)
        out[i] = 0x80 | (c & 0x3f);
    out[0] = (uint8_t)(lead[n] | c);
    return n;
}

static size_t generate(uint32_t r) {
    size_t n = 0;
    for (int i = 0; i < CHARS; i++) {
        r = r * 1664525u + 101u;
        n += put_utf8(bytes + n, pick_character(r));
        if ((r >> 10) % 97 == 0)
            bytes[n - 1] ^= 0x80;
    }
    return n;
}

uint32_t get_utf8(const uint8_t **cursor, const uint8_t *end) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t c = *(*cursor)++;
    if (c < 0x80) return c;
    if (c < 0xc0 || c > 0xf4) return REPLACEMENT;
    int extra = 1 + (c >= 0xe0) + (c >= 0xf0);
    c &= 0x3fu >> extra;
    for (int i = 0; i < extra; i++) {
        if (*cursor == end || (**cursor & 0xc0) != 0x80) return REPLACEMENT;
        c = c << 6 | (*(*cursor)++ & 0x3f);
    }
    return c < smallest[extra] || c > 0x10ffff || c >> 11 == 0x1b ? REPLACEMENT : c;
}

size_t to_utf16(const uint8_t *in, size_t n, uint16_t *out) {
    size_t used = 0;
    for (const uint8_t *end = in + n; in < end;) {
        uint32_t c = get_utf8(&in, end);
        if (c > 0xffff) {
            out[used++] = (uint16_t)(0xd800 + ((c - 0x10000) >> 10));
            c = 0xdc00 + (c & 0x3ff);
        }
        out[used++] = (uint16_t)c;
    }
    return used;
}

static int cell_width(uint32_t c) {
    static const struct { uint32_t first, last; int width; } spans[] = {
        {0x300, 0x36f, 0}, {0x1100, 0x115f, 2}, {0x4e00, 0x9fff, 2}, {0x1f600, 0x1f64f, 2}};
    for (int i = 0; i < 4 && c >= spans[i].first; i++)
        if (c <= spans[i].last) return spans[i].width;
    return 1;
}

unsigned display_width(const uint16_t *s, size_t n) {
    unsigned width = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t c = s[i];
        if (c >> 10 == 0x36 && i + 1 < n)
            c = 0x10000 + ((c & 0x3ff) << 10) + (s[++i] & 0x3ff);
        width += cell_width(c);
    }
    return width;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    unsigned width = 0;
    size_t total = 0;
    for (int r = 0; r < 55 * scale; r++) {
        size_t n = to_utf16(bytes, generate(width), units);
        width += display_width(units, n);
        total += n;
    }
    printf("units %zu\nwidth %u\n", total, width);
    return 0;
}
