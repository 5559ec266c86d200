// Usage: regression X.npy Y.npy
#include "common.h"
#include <fcntl.h>
#include <unistd.h>

static int64_t n, count;

// Reads this rank's part of a version 1 file of float64.
static double *load(const char *path) {
    int file = open(path, O_RDONLY);
    uint16_t length;
    if (pread(file, &length, 2, 8) != 2) MPI_Abort(MPI_COMM_WORLD, 1);
    n = (lseek(file, 0, SEEK_END) - 10 - length) / 8;
    int64_t first = n * rank / size;
    count = n * (rank + 1) / size - first;
    char *part = allocate(count * 8);
    for (int64_t done = 0, got; done < count * 8; done += got)
        if ((got = pread(file, part + done, count * 8 - done, 10 + length + first * 8 + done)) <= 0) MPI_Abort(MPI_COMM_WORLD, 1);
    close(file);
    return (double *)part;
}

int main(int argc, char **argv) {
    join(&argc, &argv);
    double start = start_clock(), *x = load(argv[1]), *y = load(argv[2]);
    double sx = 0, sy = 0, xx = 0, xy = 0;
    for (int64_t i = 0; i < count; i++) sx += x[i], sy += y[i];
    double sums[2] = {sx, sy};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double mean_x = sums[0] / n, mean_y = sums[1] / n;
    for (int64_t i = 0; i < count; i++) xx += (x[i] - mean_x) * (x[i] - mean_x), xy += (x[i] - mean_x) * (y[i] - mean_y);
    double moments[2] = {xx, xy};
    MPI_Allreduce(MPI_IN_PLACE, moments, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return finish(start, "slope", moments[1] / moments[0]);
}
