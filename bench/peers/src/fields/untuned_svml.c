#include "../kernel.h"

// The variances of four assets advance together; the last may repeat to fill them. The logarithms then run along each asset's days.
void garch(RANGE, long days, IN(double) models, IN(double) returns, OUT(double) likelihoods) {
    enum { STRIP = 4 };
    _Alignas(64) double variances[STRIP][(days + 7) & -8];
    double constant = days * log(2 * M_PI);
    for (long first = lo; first < hi; first += STRIP) {
        double omega[STRIP], alpha[STRIP], beta[STRIP], v[STRIP];
        const double *r[STRIP];
        for (int l = 0; l < STRIP; l++) {
            long i = MIN(first + l, hi - 1);
            omega[l] = models[3 * i], alpha[l] = models[3 * i + 1], beta[l] = models[3 * i + 2], r[l] = returns + i * days;
            v[l] = omega[l] / (1 - alpha[l] - beta[l]);
        }
        for (long t = 0; t < days; t++)
            for (int l = 0; l < STRIP; l++) variances[l][t] = v[l], v[l] = omega[l] + alpha[l] * r[l][t] * r[l][t] + beta[l] * v[l];
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            const double *own = returns + (first + l) * days, *variance = variances[l];
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (long t = 0; t < days; t++) sum += log(variance[t]) + own[t] * own[t] / variance[t];
            likelihoods[first + l] = -0.5 * (constant + sum);
        }
    }
}
