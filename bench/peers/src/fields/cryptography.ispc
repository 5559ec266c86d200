#include "../kernel.h"

static const uniform int HALF = 128, LAYERS = 7;
static const uniform u16 PRIME = 3329;

static inline u16 reduce_once(u16 x) { return min(x, (u16)(x - PRIME)); }

// Each layer pairs the two halves and interleaves its results, so that all have whole vectors; one more interleaving restores the order.
// A product is reduced by its root's quotient, which is computed once.
export void ntt(RANGE, IN(u16) zetas, IN(u16) polynomials, OUT(u32) transforms) {
    uniform u16 roots[LAYERS][HALF], quotients[LAYERS][HALF];
    uniform u32 work[2][HALF];
    for (uniform int s = 0; s < LAYERS; s++)
        for (uniform int j = 0; j < HALF; j++) {
            uniform u32 root = zetas[(1l << s) + (j & ((1l << s) - 1))];
            roots[s][j] = root, quotients[s][j] = (root << 16) / PRIME;
        }
    for (uniform i64 i = lo; i < hi; i++) {
        IN(u16) from = polynomials + i * 2 * HALF;
        for (uniform int s = 0; s < LAYERS; s++) {
            OUT(u32) to = work[s & 1];
            foreach (j = 0 ... HALF) {
                u16 a = from[j], b = from[HALF + j];
                u16 quotient = (u32)b * (u32)quotients[s][j] >> 16;
                u16 t = reduce_once(b * roots[s][j] - quotient * PRIME);
                to[j] = (u32)reduce_once(a + t) | (u32)reduce_once(a + PRIME - t) << 16;
            }
            from = (IN(u16))to;
        }
        foreach (j = 0 ... HALF) (transforms + i * HALF)[j] = (u32)from[j] | (u32)from[HALF + j] << 16;
    }
}
