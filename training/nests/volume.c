// Projects, shades and resamples a volume of voxels.
#include "nests.h"

#define VOXEL(x, y, z) (((z) * height + (y)) * width + (x))

static void project(const uint8_t *v, int *image, int width, int height, int depth) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int z = 0; z < depth; z++)
                if (v[VOXEL(x, y, z)] > image[y * width + x])
                    image[y * width + x] = v[VOXEL(x, y, z)];
}

static int surface(const uint8_t *v, int width, int height, int depth, int level) {
    int cubes = 0;
    for (int z = 0; z < depth - 1; z++)
        for (int y = 0; y < height - 1; y++)
            for (int x = 0; x < width - 1; x++) {
                int inside = (v[VOXEL(x, y, z)] > level) + (v[VOXEL(x + 1, y, z)] > level) + (v[VOXEL(x, y + 1, z)] > level) +
                             (v[VOXEL(x + 1, y + 1, z)] > level) + (v[VOXEL(x, y, z + 1)] > level) + (v[VOXEL(x + 1, y + 1, z + 1)] > level);
                cubes += inside % 6 != 0;
            }
    return cubes;
}

void mirror(uint8_t *v, int width, int height, int depth) {
    for (int z = 0; z < depth / 2; z++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                v[VOXEL(x, y, z)] = (v[VOXEL(x, y, z)] + v[VOXEL(width - 1 - x, y, depth - 1 - z)]) / 2;
}

int main(int argc, char **argv) {
    int width = SIZE(36), height = 30, depth = 24, *image = ARRAY(int, width * height);
    uint8_t *v = ARRAY(uint8_t, width * height * depth);
    FILL(v, width * height * depth, draw());
    for (int level = 100; level < 220; level += 20) {
        project(v, image, width, height, depth);
        mirror(v, width, height, depth);
        printf("%d %d\n", surface(v, width, height, depth, level), image[level]);
    }
}
