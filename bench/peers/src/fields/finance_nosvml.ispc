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
