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
