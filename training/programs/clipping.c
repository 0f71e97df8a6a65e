// Clips polygons to a small display and draws their outlines.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 128, HEIGHT = 64 };
typedef enum { LEFT, RIGHT, TOP, BOTTOM } Edge;
typedef struct { int x, y; } Point;
typedef struct { int n; Point v[48]; } Polygon;

static uint8_t screen[HEIGHT / 8][WIDTH];

static int margin(Point p, Edge e) {
  switch (e) {
    case LEFT: return p.x;
    case RIGHT: return WIDTH - 1 - p.x;
    case TOP: return p.y;
    default: return HEIGHT - 1 - p.y;
  }
}

static Point crossing(Point a, Point b, Edge e) {
  int from = margin(a, e), span = from - margin(b, e);
  return (Point){a.x + (b.x - a.x) * from / span, a.y + (b.y - a.y) * from / span};
}

void clip(const Polygon *in, Polygon *out, Edge e) {
  out->n = 0;
  for (int i = 0; i < in->n; i++) {
    Point a = in->v[i], b = in->v[(i + 1) % in->n];
    bool inside = margin(a, e) >= 0;
    if (inside) out->v[out->n++] = a;
    if (inside != (margin(b, e) >= 0)) out->v[out->n++] = crossing(a, b, e);
  }
}

static void plot(int x, int y) { screen[y >> 3][x] ^= (uint8_t)(1 << (y & 7)); }

void draw_line(Point a, Point b) {
  int dx = abs(b.x - a.x), dy = abs(b.y - a.y), error = dx - dy;
  int sx = a.x < b.x ? 1 : -1, sy = a.y < b.y ? 1 : -1;
  while (a.x != b.x || a.y != b.y) {
    int twice = 2 * error;
    plot(a.x, a.y);
    if (twice > -dy) error -= dy, a.x += sx;
    if (twice < dx) error += dx, a.y += sy;
  }
}

int double_area(const Polygon *p) {
  int sum = 0;
  for (int i = 0, j = p->n - 1; i < p->n; j = i++)
    sum += p->v[j].x * p->v[i].y - p->v[i].x * p->v[j].y;
  return abs(sum);
}

static void random_polygon(Polygon *p, uint32_t *seed) {
  p->n = 3 + (int)(*seed >> 30);
  for (int i = 0; i < p->n; i++) {
    *seed = *seed * 134775813u + 9;
    p->v[i] = (Point){(int)(*seed >> 24) - 64, (int)(*seed >> 14 & 127) - 32};
  }
}

uint32_t screen_hash(void) {
  uint32_t h = 0;
  for (int band = 0; band < HEIGHT / 8; band++)
    for (int x = 0; x < WIDTH; x++) h = h * 29 + screen[band][x];
  return h;
}

int main(int argc, char **argv) {
  int scale = argc > 1 ? atoi(argv[1]) : 1;
  uint32_t seed = 15;
  long area = 0;
  Polygon shape[2];
  for (int r = 0; r < 1000 * scale; r++) {
    random_polygon(shape, &seed);
    for (Edge e = LEFT; e <= BOTTOM; e++) clip(&shape[e % 2], &shape[1 - e % 2], e);
    area += double_area(shape);
    for (int i = 0; i < shape->n; i++) draw_line(shape->v[i], shape->v[(i + 1) % shape->n]);
    if (r % 32 == 0) seed += screen_hash();
  }
  printf("area %ld\nscreen %08x\n", area / 2, screen_hash());
  return 0;
}
