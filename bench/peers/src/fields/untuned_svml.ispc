// Built with --math-lib=svml.
#include "../kernel.h"

static inline u64 pair(u32 first, u32 second) { return (u64)second << 32 | (u64)first; }

// Each lane has a token, and stores each pair of results as a word.
export void router(RANGE, uniform int experts, IN(float) logits, OUT(u64) chosen, OUT(u64) weights) {
    foreach (i = lo ... hi) {
        float best = floatbits(0xFF800000u);
        float second = best;
        int best_at = 0, second_at = 0;
        for (uniform int e = 0; e < experts; e++) {
            float logit = logits[i * experts + e];
            second_at = select(logit > best, best_at, select(logit > second, (varying int)e, second_at));
            best_at = select(logit > best, (varying int)e, best_at);
            second = max(second, min(logit, best)), best = max(best, logit);
        }
        float odds = exp(second - best);
        float share = 1 / (1 + odds);
        chosen[i] = pair(best_at, second_at), weights[i] = pair(intbits(share), intbits(odds * share));
    }
}
