// Compiles simple regular expressions and searches text by backtracking.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { uint32_t set[4]; int min, max; } Atom;
typedef struct { Atom atoms[12]; int count; } Pattern;

static void allow(Atom *a, int first, int last) {
    for (int c = first; c <= last; c++)
        a->set[c / 32] |= 1u << c % 32;
}

static bool accepts(const Atom *a, int c) {
    return a->set[c / 32] >> c % 32 & 1;
}

static const char *parse_class(Atom *a, const char *s) {
    while (*s != ']') {
        bool range = s[1] == '-';
        allow(a, s[0], range ? s[2] : s[0]);
        s += range ? 3 : 1;
    }
    return s + 1;
}

void compile(Pattern *p, const char *s) {
    for (p->count = 0; *s; p->count++) {
        Atom a = {.min = 1, .max = 1};
        char c = *s++;
        if (c == '[') s = parse_class(&a, s);
        else if (c == '.') allow(&a, ' ', '~');
        else allow(&a, c, c);
        switch (*s) {
        case '*': a.min = 0; a.max = 40; s++; break;
        case '+': a.max = 40; s++; break;
        case '?': a.min = 0; s++; break;
        }
        p->atoms[p->count] = a;
    }
}

static const char *match(const Pattern *p, int index, const char *s) {
    if (index == p->count) return s;
    const Atom *a = &p->atoms[index];
    int n = 0;
    while (n < a->max && accepts(a, s[n])) n++;
    for (; n >= a->min; n--) {
        const char *end = match(p, index + 1, s + n);
        if (end) return end;
    }
    return NULL;
}

int matched_bytes(const Pattern *p, const char *s) {
    int total = 0;
    while (*s) {
        const char *end = match(p, 0, s);
        if (end && end > s) {
            total += (int)(end - s);
            s = end;
        } else {
            s++;
        }
    }
    return total;
}

void babble(char *out, int n, uint32_t *seed) {
    while (n--) {
        *seed = *seed * 22695477u + 1;
        *out++ = "aabbcdeef012 @x_"[*seed >> 28];
    }
    *out = '\0';
}

int main(int argc, char **argv) {
    static const char *const sources[] = {"[a-f]+@[a-f0-9]+", "a.*x_", "0x?[0-9a-f]+ ", "ab*c?[de]"};
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    long totals[4] = {0};
    uint32_t seed = 4;
    char text[257];
    Pattern p;
    for (int r = 0; r < 40 * scale; r++) {
        babble(text, 256, &seed);
        for (int i = 0; i < 4; i++) {
            compile(&p, sources[i]);
            totals[i] += matched_bytes(&p, text);
        }
    }
    for (int i = 0; i < 4; i++)
        printf("%s: %ld\n", sources[i], totals[i]);
    return 0;
}
