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
