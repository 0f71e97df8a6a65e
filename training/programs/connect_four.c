// Plays connect four against itself with alpha-beta search on bitboards.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { uint64_t side[2]; int height[7], moves; } Board;

// Each column takes seven bits; the empty top bit stops lines from wrapping.
static const int directions[4] = {1, 6, 7, 8};
static const int column_order[7] = {3, 2, 4, 1, 5, 0, 6};
static long nodes;

static void drop(Board *b, int col) {
  b->side[b->moves++ & 1] |= 1ull << (col * 7 + b->height[col]++);
}

static void undo(Board *b, int col) {
  b->side[--b->moves & 1] ^= 1ull << (col * 7 + --b->height[col]);
}

bool just_won(const Board *b) {
  uint64_t s = b->side[(b->moves + 1) & 1];
  for (int d = 0; d < 4; d++) {
    uint64_t pairs = s & s >> directions[d];
    if (pairs & pairs >> 2 * directions[d]) return true;
  }
  return false;
}

static int population(uint64_t v) {
  int n = 0;
  while (v) {
    v &= v - 1;
    n++;
  }
  return n;
}

int strength(uint64_t s) {
  int score = 2 * population(s >> 21 & 63);
  for (int d = 0; d < 4; d++) {
    uint64_t pairs = s & s >> directions[d];
    score += population(pairs) + 4 * population(pairs & pairs >> directions[d]);
  }
  return score;
}

int search(Board *b, int depth, int alpha, int beta, int *choice) {
  nodes++;
  if (just_won(b)) return -1000 - depth;
  if (b->moves == 42) return 0;
  if (depth == 0) return strength(b->side[b->moves & 1]) - strength(b->side[~b->moves & 1]);
  for (int i = 0; i < 7 && alpha < beta; i++) {
    int col = column_order[i];
    if (b->height[col] == 6) continue;
    drop(b, col);
    int score = -search(b, depth - 1, -beta, -alpha, NULL);
    undo(b, col);
    if (score > alpha) {
      alpha = score;
      if (choice) *choice = col;
    }
  }
  return alpha;
}

static int play_game(unsigned opening) {
  Board b = {0};
  for (int i = 0; i < 4; i++, opening /= 7) drop(&b, opening % 7);
  while (b.moves < 42 && !just_won(&b)) {
    int col = 0;
    search(&b, 3, -9999, 9999, &col);
    drop(&b, col);
  }
  return b.moves;
}

int main(int argc, char **argv) {
  int scale = argc > 1 ? atoi(argv[1]) : 1;
  unsigned moves = 0;
  for (int g = 0; g < 9 * scale; g++) moves += play_game(moves * 977 + 123);
  printf("moves %u\nnodes %ld\n", moves, nodes);
  return 0;
}
