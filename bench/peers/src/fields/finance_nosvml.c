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
