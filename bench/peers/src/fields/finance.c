#include "../kernel.h"

typedef struct {
    double face, coupon, yield;
    long periods;
} Bond;

// In bonds and average, the items advance in strips, since gcc does not vectorise a loop around another.
enum { STRIP = 32 };

void bonds(RANGE, IN(Bond) all, OUT(double) prices) {
    for (long i = lo; i < hi; i += STRIP) {
        double payment[STRIP] = {0}, step[STRIP] = {0}, price[STRIP] = {0}, discount[STRIP] = {0};
        double periods[STRIP] = {0};
        long count = MIN(STRIP, hi - i), longest = 0;
        for (int l = 0; l < count; l++) {
            const Bond *b = &all[i + l];
            payment[l] = b->face * b->coupon, step[l] = 1 / (1 + b->yield), discount[l] = 1;
            periods[l] = b->periods, longest = MAX(longest, b->periods);
        }
        for (long t = 0; t < longest; t++)
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) {
                double d = discount[l], p = price[l], later = d * step[l], more = p + payment[l] * later;
                int live = t < periods[l];
                discount[l] = live ? later : d, price[l] = live ? more : p;
            }
        for (int l = 0; l < count; l++) prices[i + l] = price[l] + all[i + l].face * discount[l];
    }
}

void average(RANGE, int window, IN(double) prices, OUT(double) out) {
    long i = lo;
    for (; i + STRIP <= hi; i += STRIP) {
        double sum[STRIP] = {0};
        for (long k = 0; k < window; k++)
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) sum[l] += prices[i + k + l];
        for (int l = 0; l < STRIP; l++) out[i + l] = sum[l] / window;
    }
    for (; i < hi; i++) {
        double sum = 0;
        for (long k = 0; k < window; k++) sum += prices[i + k];
        out[i] = sum / window;
    }
}

// The paths advance in strips, since gcc does not vectorise a loop around another.
void asian(RANGE, int steps, float drift, float volatility, float strike, OUT(double) sum) {
    enum { STRIP = 64 };
    for (int i = lo; i < hi; i += STRIP) {
        u32 state[STRIP];
        float price[STRIP], total[STRIP];
        for (int l = 0; l < STRIP; l++) state[l] = (i + l) * 2654435761u | 1, price[l] = 100, total[l] = 0;
        for (int t = 0; t < steps; t++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                u32 s = state[l];
                s ^= s << 13, s ^= s >> 17, s ^= s << 5;
                price[l] *= expf(drift + volatility * ((int)(s >> 8) * 0x1p-23f - 1));
                state[l] = s, total[l] += price[l];
            }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) *sum += MAX(total[l] / steps - strike, 0);
    }
}
