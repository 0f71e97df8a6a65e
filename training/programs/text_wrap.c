// Breaks paragraphs into lines of even length and justifies them.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORDS 120

typedef struct { const char *start; int length; } Word;

static char text[MAX_WORDS * 14], page[MAX_WORDS * 80];
static Word words[MAX_WORDS];
static int line_end[MAX_WORDS];

static void draft(char *out, unsigned seed) {
    static const char *const stock[] = {"the ", "harbour ", "of ", "lanterns,  ", "a ", "drifts. ", "northbound\t", "slow "};
    for (int i = 0; i < MAX_WORDS; i++) {
        seed = seed * 22695477u + 3;
        for (const char *s = stock[seed >> 29]; *s; s++)
            *out++ = *s;
    }
    *out = '\0';
}

void capitalise(char *s) {
    for (int fresh = 1; *s; s++) {
        if (fresh && isalpha((unsigned char)*s)) {
            *s = (char)toupper((unsigned char)*s);
            fresh = 0;
        } else if (*s == '.') {
            fresh = 1;
        }
    }
}

int split_words(const char *s) {
    int n = 0;
    for (;;) {
        while (isspace((unsigned char)*s)) s++;
        if (!*s || n == MAX_WORDS) return n;
        const char *start = s;
        while (*s && !isspace((unsigned char)*s)) s++;
        words[n++] = (Word){start, (int)(s - start)};
    }
}

int choose_breaks(int n, int width) {
    int penalty[MAX_WORDS + 1];
    penalty[n] = 0;
    for (int i = n - 1; i >= 0; i--) {
        int slack = width + 1;
        penalty[i] = 1 << 28;
        for (int j = i; j < n && (slack -= words[j].length + 1) >= 0; j++) {
            int p = penalty[j + 1] + (j == n - 1 ? 0 : slack * slack);
            if (p < penalty[i]) {
                penalty[i] = p;
                line_end[i] = j + 1;
            }
        }
    }
    return penalty[0];
}

static int ink(const Word *w, int n) {
    int total = 0;
    while (n--) total += w++->length;
    return total;
}

char *justify(char *out, const Word *w, int n, int width) {
    for (int spaces = width - ink(w, n); n--; w++) {
        memcpy(out, w->start, (size_t)w->length);
        out += w->length;
        for (int gap = n ? spaces / n : 0; gap > 0; gap--, spaces--)
            *out++ = ' ';
    }
    *out++ = '\n';
    return out;
}

static unsigned typeset(int n, int width, unsigned h) {
    char *end = page;
    for (int i = 0; i < n; i = line_end[i])
        end = justify(end, words + i, line_end[i] - i, width);
    for (const char *p = page; p < end; p++)
        h = h * 37 + (unsigned char)*p;
    return h;
}

int main(int argc, char **argv) {
    unsigned h = 2, ragged = 0;
    for (int r = 110 * (argc > 1 ? atoi(argv[1]) : 1); r > 0; r--) {
        draft(text, h);
        capitalise(text);
        int n = split_words(text), width = 30 + r % 43;
        ragged += choose_breaks(n, width);
        h = typeset(n, width, h);
    }
    printf("ragged %u\npages %08x\n", ragged, h);
}
