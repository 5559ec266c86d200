#include "../kernel.h"

typedef struct {
    double notional, rate, start;
    i64 payments;
} Swap;

// The dates of as many swaps as fit are listed together, eight at a time, and discounted in flat loops.
void swaps(RANGE, IN(double) curve, IN(Swap) book, OUT(double) values) {
    enum { DATES = 1024 };
    _Alignas(64) double dates[DATES + 8];
    for (long first = lo, end = lo; first < hi; first = end) {
        long count = 0;
        for (; end < hi && count + book[end].payments < DATES; count += book[end++].payments + 1)
            for (int k = 0; k <= book[end].payments; k += 8) {
                double date = book[end].start + 0.5 * k;
#pragma omp simd
                for (int l = 0; l < 8; l++) dates[count + k + l] = date + 0.5 * l;
            }
#pragma omp simd
        for (long k = 0; k < count; k++) {
            double t = dates[k];
            int year = t;
            dates[k] = -t * (curve[year] + (curve[year + 1] - curve[year]) * (t - year));
        }
#pragma omp simd
        for (long k = 0; k < count; k++) dates[k] = exp(dates[k]);
        const double *factors = dates;
        for (long i = first; i < end; factors += book[i++].payments + 1) {
            Swap s = book[i];
            double odd = 0, even = 0;
            for (long k = 1; k < s.payments; k += 2) odd += factors[k], even += factors[k + 1];
            if (s.payments & 1) odd += factors[s.payments];
            values[i] = s.notional * (s.rate * 0.5 * (odd + even) - (factors[0] - factors[s.payments]));
        }
    }
}
