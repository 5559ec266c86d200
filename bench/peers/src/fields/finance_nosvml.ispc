// Apart from finance.ispc, where SVML would turn each square root into a call.
#include "../kernel.h"

// Each lane has a day.
export void bollinger(RANGE, uniform int window, uniform double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    uniform double inverse = 1.0d / window;
    foreach (i = lo ... hi) {
        double mean = 0, squares = 0;
        for (uniform int k = 0; k < window; k++) mean += (prices + k)[i];
        mean *= inverse;
        for (uniform int k = 0; k < window; k++) {
            double away = (prices + k)[i] - mean;
            squares += away * away;
        }
        double width = deviations * sqrt(squares * inverse);
        lower[i] = mean - width, upper[i] = mean + width;
    }
}

// The lanes share a fund's days.
export void sharpe(RANGE, uniform int days, uniform double rate, IN(double) values, OUT(double) out) {
    uniform double n = days - 1, riskless = 1 + rate / 252;
    for (uniform i64 i = lo; i < hi; i++) {
        IN(double) row = values + i * days;
        double sums = 0, squares = 0, downside = 0;
        foreach (day = 0 ... days - 1) {
            double excess = (row + 1)[day] / row[day] - riskless;
            double loss = min(excess, 0.0d);
            sums += excess, squares += excess * excess, downside += loss * loss;
        }
        uniform double sum = reduce_add(sums);
        uniform double mean = sum / n;
        out[2 * i] = mean * sqrt(252 * (n - 1) / (reduce_add(squares) - sum * mean));
        out[2 * i + 1] = mean * sqrt(252 * n / reduce_add(downside));
    }
}

#define MOST_BRACKETS 64

// Each bracket adds its rise in rate on all that lies above its start. Doubles hold the sums exactly,
// and half a unit more keeps the product with an inexact inverse from falling short.
export void incometax(RANGE, uniform i64 allowance, uniform i64 threshold, uniform int count, IN(i64) brackets, IN(i64) incomes, OUT(i64) taxes) {
    uniform double starts[MOST_BRACKETS], rises[MOST_BRACKETS];
    for (uniform int b = 0; b < count; b++) starts[b] = brackets[2 * b], rises[b] = brackets[2 * b + 1] - (b > 0 ? brackets[2 * b - 1] : 0);
    foreach (i = lo ... hi) {
        i64 income = incomes[i];
        i64 excess = max(income - threshold, (i64)0);
        double taxable = income - max(allowance - (excess >> 1), (i64)0), owed = 5000.5d;
        for (uniform int b = 0; b < count; b++) owed += max(taxable - starts[b], 0.0d) * rises[b];
        taxes[i] = (i64)(owed * 0.0001d);
    }
}

#define MOST_FACTORS 256

// Each lane has a portfolio. Four days share each load of the exposures, and each loss sinks through the worst ones without a branch.
export void valueatrisk(RANGE, uniform int days, uniform int factors, IN(double) returns, IN(double) exposures, OUT(double) risks) {
    foreach (i = lo ... hi) {
        double held[MOST_FACTORS], worst[5] = {0, 0, 0, 0, 0};
        for (uniform int f = 0; f < factors; f++) held[f] = exposures[i * factors + f];
        for (uniform i64 day = 0; day < days; day += 4) {
            double losses[4] = {0, 0, 0, 0};
            for (uniform i64 f = 0; f < factors; f++) {
#pragma unroll
                for (uniform int d = 0; d < 4; d++) losses[d] -= held[f] * (returns + (day + d) * factors)[f];
            }
#pragma unroll
            for (uniform int d = 0; d < 4; d++) {
#pragma unroll
                for (uniform int k = 0; k < 5; k++) {
                    double old = worst[k];
                    worst[k] = max(old, losses[d]), losses[d] = min(old, losses[d]);
                }
            }
        }
        risks[2 * i] = worst[4], risks[2 * i + 1] = (worst[0] + worst[1] + worst[2] + worst[3] + worst[4]) / 5;
    }
}
