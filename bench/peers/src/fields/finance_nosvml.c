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

void sharpe(RANGE, long days, double rate, IN(double) values, OUT(double) out) {
    double n = days - 1, riskless = 1 + rate / 252;
    for (long i = lo; i < hi; i++) {
        const double *row = values + i * days;
        double sum = 0, squares = 0, downside = 0;
#pragma omp simd reduction(+ : sum, squares, downside)
        for (long day = 1; day < days; day++) {
            double excess = row[day] / row[day - 1] - riskless, loss = MIN(excess, 0.0);
            sum += excess, squares += excess * excess, downside += loss * loss;
        }
        double mean = sum / n;
        out[2 * i] = mean * sqrt(252 * (n - 1) / (squares - sum * mean)), out[2 * i + 1] = mean * sqrt(252 * n / downside);
    }
}

// Each bracket adds its rise in rate on all that lies above its start. Doubles hold the sums exactly,
// and half a unit more keeps the product with an inexact inverse from falling short.
void incometax(RANGE, long allowance, long threshold, long count, IN(i64) brackets, IN(i64) incomes, OUT(i64) taxes) {
    enum { STRIP = 128 };
    double starts[count], rises[count];
    for (long b = 0; b < count; b++) starts[b] = brackets[2 * b], rises[b] = brackets[2 * b + 1] - (b ? brackets[2 * b - 1] : 0);
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double taxable[STRIP], owed[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            i64 income = incomes[first + l], excess = MAX(income - threshold, 0), free = allowance - (excess >> 1);
            taxable[l] = income - MAX(free, 0), owed[l] = 5000.5;
        }
        for (long b = 0; b < count; b++)
#pragma omp simd
            for (long l = 0; l < n; l++) {
                double above = taxable[l] - starts[b];
                owed[l] += MAX(above, 0.0) * rises[b];
            }
#pragma omp simd
        for (long l = 0; l < n; l++) taxes[first + l] = owed[l] * 1e-4;
    }
}

// Each lane has a portfolio of a strip; the last may repeat to fill it. Four days share each load of the exposures,
// and each loss sinks through the worst ones without a branch.
void valueatrisk(RANGE, long days, long factors, IN(double) returns, IN(double) exposures, OUT(double) risks) {
    enum { STRIP = 32, DAYS = 4, TAIL = 5 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double held[factors][STRIP], worst[TAIL][STRIP] = {0};
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < STRIP; l++)
            for (long f = 0; f < factors; f++) held[f][l] = exposures[(first + MIN(l, n - 1)) * factors + f];
        for (long day = 0; day < days; day += DAYS) {
            _Alignas(64) double losses[DAYS][STRIP];
            const double *moves = returns + day * factors;
#pragma GCC unroll 4
            for (int d = 0; d < DAYS; d++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) losses[d][l] = -held[0][l] * moves[d * factors];
            for (long f = 1; f < factors; f++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 4
                    for (int d = 0; d < DAYS; d++) losses[d][l] -= held[f][l] * moves[d * factors + f];
#pragma omp simd
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 4
                for (int d = 0; d < DAYS; d++) {
                    double loss = losses[d][l];
#pragma GCC unroll 5
                    for (int k = 0; k < TAIL; k++) {
                        double old = worst[k][l];
                        worst[k][l] = MAX(old, loss), loss = MIN(old, loss);
                    }
                }
        }
        for (long l = 0; l < n; l++)
            risks[2 * (first + l)] = worst[4][l], risks[2 * (first + l) + 1] = (worst[0][l] + worst[1][l] + worst[2][l] + worst[3][l] + worst[4][l]) / TAIL;
    }
}
