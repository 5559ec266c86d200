// Built with --math-lib=svml.
#include "../kernel.h"

// The variances of four assets advance together; the last may repeat to fill them. The logarithms then run along each asset's days.
#define STRIP 4
export void garch(RANGE, uniform int days, IN(double) models, IN(double) returns, OUT(double) likelihoods) {
    OUT(double) variances = uniform new uniform double[STRIP * days];
    uniform double constant = days * 1.8378770664093453d; // the logarithm of 2 pi
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform double omega[STRIP], alpha[STRIP], beta[STRIP], v[STRIP];
        IN(double) r[STRIP];
        for (uniform int l = 0; l < STRIP; l++) {
            uniform int i = min(first + l, hi - 1);
            omega[l] = models[3 * i], alpha[l] = models[3 * i + 1], beta[l] = models[3 * i + 2], r[l] = returns + i * days;
            v[l] = omega[l] / (1 - alpha[l] - beta[l]);
        }
        for (uniform int t = 0; t < days; t++)
#pragma unroll
            for (uniform int l = 0; l < STRIP; l++) (variances + l * days)[t] = v[l], v[l] = omega[l] + alpha[l] * r[l][t] * r[l][t] + beta[l] * v[l];
        for (uniform int l = 0; l < min(STRIP, hi - first); l++) {
            IN(double) own = returns + (first + l) * days;
            IN(double) variance = variances + l * days;
            double sum = 0;
            foreach (t = 0 ... days) sum += log(variance[t]) + own[t] * own[t] / variance[t];
            likelihoods[first + l] = -0.5d * (constant + reduce_add(sum));
        }
    }
    delete[] variances;
}
