#include "../kernel.h"

// A strip of tokens meets one expert at a time, without branches.
void router(RANGE, long experts, IN(float) logits, OUT(int) chosen, OUT(float) weights) {
    enum { STRIP = 64 };
    _Alignas(64) float best[STRIP], second[STRIP];
    _Alignas(64) int best_at[STRIP], second_at[STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        for (int l = 0; l < STRIP; l++) best[l] = second[l] = -INFINITY, best_at[l] = second_at[l] = 0;
        for (int e = 0; e < experts; e++)
#pragma omp simd
            for (long l = 0; l < count; l++) {
                float logit = logits[(first + l) * experts + e], b = best[l], s = second[l], loser = MIN(logit, b);
                int wins = -(logit > b), places = -(logit > s), b_at = best_at[l], s_at = second_at[l];
                second_at[l] = (wins & b_at) | (~wins & ((places & e) | (~places & s_at))), best_at[l] = (wins & e) | (~wins & b_at);
                second[l] = MAX(loser, s), best[l] = MAX(logit, b);
            }
#pragma omp simd
        for (long l = 0; l < count; l++) {
            float odds = expf(second[l] - best[l]), share = 1 / (1 + odds);
            long at = 2 * (first + l);
            chosen[at] = best_at[l], chosen[at + 1] = second_at[l], weights[at] = share, weights[at + 1] = odds * share;
        }
    }
}
