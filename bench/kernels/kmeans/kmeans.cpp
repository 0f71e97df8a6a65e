// Lloyd's algorithm for k-means.
#include <cstdio>
#include <vector>

using Point = std::vector<float>;

static float squared_distance(const Point &a, const Point &b) {
  float sum = 0;
  for (size_t d = 0; d < a.size(); d++)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

static void iterate(const std::vector<Point> &points, std::vector<Point> &centres) {
  std::vector<Point> sums(centres.size(), Point(points[0].size()));
  std::vector<int> counts(centres.size());
  for (const Point &p : points) {
    size_t nearest = 0;
    float least = squared_distance(p, centres[0]);
    for (size_t c = 1; c < centres.size(); c++) {
      float distance = squared_distance(p, centres[c]);
      if (distance < least)
        least = distance, nearest = c;
    }
    counts[nearest]++;
    for (size_t d = 0; d < p.size(); d++)
      sums[nearest][d] += p[d];
  }
  for (size_t c = 0; c < centres.size(); c++)
    for (size_t d = 0; d < centres[c].size() && counts[c] > 0; d++)
      centres[c][d] = sums[c][d] / counts[c];
}

int main() {
  std::vector<Point> points(10000, Point(16));
  unsigned seed = 3;
  for (Point &p : points)
    for (float &x : p)
      x = ((seed = seed * 1103515245 + 12345) >> 16) / 65536.0f;
  std::vector<Point> centres(points.begin(), points.begin() + 24);
  for (int round = 0; round < 30; round++)
    iterate(points, centres);
  for (const Point &c : centres)
    std::printf("%a %a\n", c.front(), c.back());
}
