// Built with --math-lib=svml.
#include "../kernel.h"

struct Swap {
    double notional, rate, start;
    i64 payments;
};

// The dates of as many swaps as fit are listed together, a gang at a time, and discounted in one flat loop.
static const uniform int DATES = 1024;
export void swaps(RANGE, IN(double) curve, IN(Swap) book, OUT(double) values) {
    uniform double dates[DATES + programCount];
    for (uniform int first = lo, end = lo; first < hi; first = end) {
        uniform int count = 0;
        for (; end < hi && count + book[end].payments < DATES; count += book[end++].payments + 1)
            for (uniform int k = 0; k <= book[end].payments; k += programCount) dates[count + k + programIndex] = book[end].start + 0.5d * (k + programIndex);
        foreach (k = 0 ... count) {
            double t = dates[k];
            int year = (int)t;
            double rate = curve[year];
            dates[k] = exp(-t * (rate + (curve[year + 1] - rate) * (t - year)));
        }
        IN(double) factors = dates;
        for (uniform int i = first; i < end; i++) {
            uniform int payments = book[i].payments;
            uniform double odd = 0, even = 0;
            for (uniform int k = 1; k < payments; k += 2) odd += factors[k], even += factors[k + 1];
            if (payments & 1) odd += factors[payments];
            values[i] = book[i].notional * (book[i].rate * 0.5d * (odd + even) - (factors[0] - factors[payments]));
            factors += payments + 1;
        }
    }
}
