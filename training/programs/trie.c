// Stores invented words in a trie for completion and spelling suggestions.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS 26
#define WORDS 200

static struct { uint16_t next[LETTERS], uses; } nodes[WORDS * 12 + 1];
static int node_count;
static uint32_t state = 0xbeef;

static uint32_t xorshift(void) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static void invent(char *word) {
    static const char *const parts[] = {"ka", "ro", "mi", "ten", "sul", "a", "ko", "ri", "men", "tu"};
    word[0] = '\0';
    for (uint32_t n = 2 + xorshift() % 3; n > 0; n--)
        strcat(word, parts[xorshift() % 10]);
}

static int new_node(void) {
    memset(&nodes[node_count], 0, sizeof nodes[0]);
    return node_count++;
}

void learn(const char *word) {
    int at = 0;
    for (; *word; word++) {
        uint16_t *edge = &nodes[at].next[*word - 'a'];
        if (*edge == 0)
            *edge = (uint16_t)new_node();
        at = *edge;
    }
    nodes[at].uses++;
}

static int words_below(int at) {
    int n = nodes[at].uses;
    for (int c = 0; c < LETTERS; c++)
        if (nodes[at].next[c])
            n += words_below(nodes[at].next[c]);
    return n;
}

int completions(const char *prefix, int length) {
    int at = 0;
    for (int i = 0; i < length && prefix[i]; i++)
        if (!(at = nodes[at].next[prefix[i] - 'a']))
            return 0;
    return words_below(at);
}

int near_misses(int at, const char *word, int typos) {
    if (typos < 0)
        return 0;
    if (!*word)
        return nodes[at].uses > 0;
    int found = near_misses(at, word + 1, typos - 1);
    for (int c = 0; c < LETTERS; c++)
        if (nodes[at].next[c])
            found += near_misses(nodes[at].next[c], word + 1, typos - (c != *word - 'a'));
    return found;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    long completed = 0, suggested = 0;
    char word[16];
    for (int r = 0; r < 6 * scale; r++) {
        node_count = 0;
        new_node();
        for (int i = 0; i < WORDS; i++) {
            invent(word);
            completed += completions(word, 4);
            if (i % 2)
                suggested += near_misses(0, word, 1);
            learn(word);
        }
    }
    printf("completed %ld\nsuggested %ld\nnodes %d\n", completed, suggested, node_count);
    return 0;
}
