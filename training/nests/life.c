// Plays Conway's game on a torus, and a one-dimensional automaton.
#include "nests.h"

static void generation(const char *now, char *next, int rows, int cols) {
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) {
            int around = -now[r * cols + c];
            for (int dr = -1; dr <= 1; dr++)
                for (int dc = -1; dc <= 1; dc++)
                    around += now[(r + dr + rows) % rows * cols + (c + dc + cols) % cols];
            next[r * cols + c] = around == 3 || (around == 2 && now[r * cols + c]);
        }
}

void automaton(char *cells, int rows, int cols, int rule) {
    for (int r = 1; r < rows; r++)
        for (int c = 1; c < cols - 1; c++)
            cells[r * cols + c] = rule >> (4 * cells[(r - 1) * cols + c - 1] + 2 * cells[(r - 1) * cols + c] + cells[(r - 1) * cols + c + 1]) & 1;
}

int population(const char *cells, const char *end) {
    int count = 0;
    while (cells < end)
        count += *cells++;
    return count;
}

int main(int argc, char **argv) {
    int rows = SIZE(48), cols = 64;
    char *a = ARRAY(char, rows * cols), *b = ARRAY(char, rows * cols);
    FILL(a, cols, draw() & 1);
    for (int rule = 26; rule < 40; rule++) {
        automaton(a, rows, cols, rule);
        generation(a, b, rows, cols);
        printf("%d\n", population(b, b + rows * cols));
    }
}
