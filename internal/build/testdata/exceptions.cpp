// Unwinding through frames that hold values and objects.
#include <cstdio>

namespace {
struct Guard {
  int id;
  ~Guard() { std::printf("leave %d\n", id); }
};
struct Shape {
  virtual int area(int scale) const = 0;
};
struct Square : Shape {
  int area(int scale) const override {
    if (scale > 3)
      throw scale * 7 + 1;
    return scale * scale * 7 + 1;
  }
};
} // namespace

int measure(const Shape &shape, int depth) {
  Guard guard{depth};
  int total = shape.area(depth) * 3 + depth;
  total += depth < 9 ? measure(shape, depth + 1) : 0;
  return total + shape.area(depth / 2) * 3 + depth;
}

int main(int argc, char **) {
  for (int start = argc, kept = 11; start < 6; start++, kept *= 3)
    try {
      std::printf("%d\n", measure(Square(), start));
    } catch (int code) {
      std::printf("caught %d %d\n", code, kept);
    }
}
