#include "../kernel.h"

enum { HALF = 128, LAYERS = 7, PRIME = 3329 };

static inline u16 reduce_once(u16 x) {
    u16 less = x - PRIME;
    return MIN(x, less);
}

// Each layer pairs the two halves and interleaves its results, so that all have whole vectors; one more interleaving restores the order.
// A product is reduced by its root's quotient, which is computed once.
void ntt(RANGE, IN(u16) zetas, IN(u16) polynomials, OUT(u16) transforms) {
    _Alignas(64) u16 roots[LAYERS][HALF], quotients[LAYERS][HALF], work[2][2 * HALF];
    for (int s = 0; s < LAYERS; s++)
        for (int j = 0; j < HALF; j++) roots[s][j] = zetas[(1 << s) + (j & ((1 << s) - 1))], quotients[s][j] = ((u32)roots[s][j] << 16) / PRIME;
    for (long i = lo; i < hi; i++) {
        const u16 *from = polynomials + i * 2 * HALF;
        for (int s = 0; s < LAYERS; s++) {
            u16 *to = work[s & 1];
#pragma omp simd
            for (long j = 0; j < HALF; j++) {
                u16 a = from[j], b = from[HALF + j], quotient = (u32)b * quotients[s][j] >> 16, t = reduce_once(b * roots[s][j] - quotient * PRIME);
                to[2 * j] = reduce_once(a + t), to[2 * j + 1] = reduce_once(a + PRIME - t);
            }
            from = to;
        }
        u16 *to = transforms + i * 2 * HALF;
#pragma omp simd
        for (long j = 0; j < HALF; j++) to[2 * j] = from[j], to[2 * j + 1] = from[HALF + j];
    }
}
