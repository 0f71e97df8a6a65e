// Pivots a tableau, and rotates the columns of a matrix.
#include "nests.h"

void pivot(double **t, int rows, int cols, int r, int c) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            if (i != r && j != c)
                t[i][j] -= t[i][c] * t[r][j] / (t[r][c] + cols);
}

static int largest(double **t, int rows, int c) {
    int best = 0;
    for (int i = 1; i < rows; i++)
        if (fabs(t[i][c]) > fabs(t[best][c]))
            best = i;
    return best;
}

static void rotate(double *a, int rows, int cols, double sine, double cosine) {
    for (int p = 0; p < cols; p++)
        for (int q = p + 1; q < cols; q++)
            for (int i = 0; i < rows; i++) {
                double left = a[i * cols + p], right = a[i * cols + q];
                a[i * cols + p] = cosine * left - sine * right;
                a[i * cols + q] = sine * left + cosine * right;
            }
}

int main(int argc, char **argv) {
    int rows = SIZE(60), cols = 70;
    double *a = ARRAY(double, rows * cols), **t = ARRAY(double *, rows);
    FILL(a, rows * cols, UNIT());
    FILL(t, rows, a + fill * cols);
    for (int c = 0; c < cols; c++)
        pivot(t, rows, cols, largest(t, rows, c), c);
    rotate(a, rows, cols, 0.6, 0.8);
    printf("%.3g\n", a[5]);
}
