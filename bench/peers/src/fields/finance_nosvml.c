#include "../kernel.h"

enum { DAYS = 32 };

static inline __attribute__((always_inline)) void bands(int days, long window, double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    double means[DAYS] = {0}, squares[DAYS] = {0}, inverse = 1.0 / window;
    for (long k = 0; k < window; k++)
#pragma omp simd
        for (int l = 0; l < days; l++) means[l] += prices[k + l];
    for (int l = 0; l < days; l++) means[l] *= inverse;
    for (long k = 0; k < window; k++)
#pragma omp simd
        for (int l = 0; l < days; l++) squares[l] += (prices[k + l] - means[l]) * (prices[k + l] - means[l]);
#pragma omp simd
    for (int l = 0; l < days; l++) {
        double width = deviations * sqrt(squares[l] * inverse);
        lower[l] = means[l] - width, upper[l] = means[l] + width;
    }
}

// A strip of days advances together.
void bollinger(RANGE, long window, double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    long i = lo;
    for (; i + DAYS <= hi; i += DAYS) bands(DAYS, window, deviations, prices + i, lower + i, upper + i);
    bands(hi - i, window, deviations, prices + i, lower + i, upper + i);
}
