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
