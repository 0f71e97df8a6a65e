// Blanks cells of a finished sudoku and solves it again, tightest cell first.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct grid {
	unsigned char cell[81];
	unsigned short row[9], col[9], box[9];
};

static long guesses;

static int box_of(int at)
{
	return at / 27 * 3 + at % 9 / 3;
}

static void toggle(struct grid *g, int at, int digit)
{
	g->row[at / 9] ^= 1 << digit;
	g->col[at % 9] ^= 1 << digit;
	g->box[box_of(at)] ^= 1 << digit;
	g->cell[at] ^= digit;
}

static unsigned options(const struct grid *g, int at)
{
	return ~(g->row[at / 9] | g->col[at % 9] | g->box[box_of(at)]) & 0x3fe;
}

static int count_bits(unsigned mask)
{
	int n = 0;
	for (; mask; mask &= mask - 1)
		n++;
	return n;
}

int tightest(const struct grid *g)
{
	int best = -1, fewest = 10;
	for (int at = 0; at < 81 && fewest > 1; at++) {
		if (g->cell[at])
			continue;
		int n = count_bits(options(g, at));
		if (n < fewest) {
			fewest = n;
			best = at;
		}
	}
	return best;
}

bool solve(struct grid *g)
{
	int at = tightest(g);
	if (at < 0)
		return true;
	unsigned mask = options(g, at);
	for (int digit = 1; digit <= 9; digit++) {
		if (!(mask >> digit & 1))
			continue;
		guesses++;
		toggle(g, at, digit);
		if (solve(g))
			return true;
		toggle(g, at, digit);
	}
	return false;
}

void blank(struct grid *g, int tries, unsigned *seed)
{
	while (tries--) {
		*seed = *seed * 134775813u + 1;
		int at = (*seed >> 12) % 81;
		if (g->cell[at])
			toggle(g, at, g->cell[at]);
	}
}

int main(int argc, char **argv)
{
	int scale = argc > 1 ? atoi(argv[1]) : 1, solved = 0;
	unsigned seed = 8, sum = 0;
	struct grid g = {0};
	for (int r = 0; r < 45 * scale; r++) {
		solved += solve(&g);
		for (int at = 0; at < 81; at++)
			sum = sum * 11 + g.cell[at];
		blank(&g, 80, &seed);
	}
	printf("solved %d\nguesses %ld\ngrids %08x\n", solved, guesses, sum);
	return 0;
}
