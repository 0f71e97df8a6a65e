// Finds edges in an image, and lines among them by Hough's votes.
#include "nests.h"

void gradient(const short *in, short *out, int w, int h) {
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
            int across = in[(y - 1) * w + x + 1] + 2 * in[y * w + x + 1] + in[(y + 1) * w + x + 1] -
                         in[(y - 1) * w + x - 1] - 2 * in[y * w + x - 1] - in[(y + 1) * w + x - 1];
            int down = in[(y + 1) * w + x - 1] + 2 * in[(y + 1) * w + x] + in[(y + 1) * w + x + 1] -
                       in[(y - 1) * w + x - 1] - 2 * in[(y - 1) * w + x] - in[(y - 1) * w + x + 1];
            out[y * w + x] = abs(across) + abs(down);
        }
}

static void vote(const short *edges, int w, int h, const int *slopes, int angles, int *votes) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            if (edges[y * w + x] > 700)
                for (int a = 0; a < angles; a++)
                    votes[a * (w + h) + (x * slopes[a] + y * (256 - slopes[a])) / 256]++;
}

int peak(const int *votes, int n) {
    int best = 0;
    for (int i = 1; i < n; i++)
        if (votes[i] > votes[best])
            best = i;
    return best;
}

int main(int argc, char **argv) {
    int w = SIZE(150), h = 100, slopes[16], *votes = ARRAY(int, 16 * (w + h));
    short *in = ARRAY(short, w * h), *edges = ARRAY(short, w * h);
    FILL(slopes, 16, 16 * fill);
    for (int frame = 0; frame < 5; frame++) {
        FILL(in, w * h, (in[fill] * 7 + fill * fill % 251) % 256);
        gradient(in, edges, w, h);
        vote(edges, w, h, slopes, 16, votes);
        printf("%d\n", peak(votes, 16 * (w + h)));
    }
}
