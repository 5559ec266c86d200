// Usage: pi DARTS
#include "common.h"

static inline int inside(uint32_t a, uint32_t b) {
    float x = (int32_t)(a >> 8) * 0x1p-24f, y = (int32_t)(b >> 8) * 0x1p-24f;
    return x * x + y * y < 1;
}

// Two darts from one block of Philox4x32-10.
static inline int throw_pair(uint32_t c0, uint32_t c1, uint32_t k0, uint32_t k1) {
    uint32_t c2 = 0, c3 = 0;
#pragma GCC unroll 10
    for (int round = 0; round < 10; round++, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
        uint32_t high0 = (uint64_t)c0 * 0xD2511F53 >> 32, low0 = c0 * 0xD2511F53;
        uint32_t high1 = (uint64_t)c2 * 0xCD9E8D57 >> 32, low1 = c2 * 0xCD9E8D57;
        c0 = high1 ^ c1 ^ k0, c1 = low1, c2 = high0 ^ c3 ^ k1, c3 = low0;
    }
    return inside(c0, c1) + inside(c2, c3);
}

int main(int argc, char **argv) {
    join(&argc, &argv);
    int64_t pairs = atoll(argv[1]) / 2, end = pairs * (rank + 1) / size, hits = 0;
    double start = start_clock();
    for (int64_t at = pairs * rank / size, next; at < end; at = next) {
        next = (at | 0xFFFF) + 1 < end ? (at | 0xFFFF) + 1 : end; // so that the loop is all 32-bit
        int32_t count = next - at, some = 0;
#pragma omp simd reduction(+ : some)
        for (int32_t i = 0; i < count; i++) some += throw_pair((uint32_t)at + i, at >> 32, 1, 0);
        hits += some;
    }
    MPI_Allreduce(MPI_IN_PLACE, &hits, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return finish(start, "pi", 2.0 * hits / pairs);
}
