// Usage: dot N ROUNDS
#include "common.h"

int main(int argc, char **argv) {
    join(&argc, &argv);
    int64_t n = atoll(argv[1]), first = n * rank / size, count = n * (rank + 1) / size - first;
    float *x = allocate(count * sizeof *x), *y = allocate(count * sizeof *y);
    for (int64_t i = 0; i < count; i++) x[i] = ((first + i) & 1023) / 1024.f, y[i] = ((first + i) & 255) / 256.f;

    double start = start_clock(), product = 0;
    for (int round = atoi(argv[2]); round > 0; round--) {
        product = 0;
        for (int64_t at = 0; at < count; at += 16384) { // one running float would lose most digits
            int64_t end = at + 16384 < count ? at + 16384 : count;
            float sum = 0;
            for (int64_t i = at; i < end; i++) sum += x[i] * y[i];
            product += sum;
        }
        MPI_Allreduce(MPI_IN_PLACE, &product, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return finish(start, "product", product);
}
