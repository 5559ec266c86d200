#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double pow(double, double), atan2(double, double);
#endif

typedef struct {
    double balance, rate;
    i64 months;
} Loan;

// A strip of loans runs until the longest ends; the last may repeat to fill it.
void mortgages(RANGE, IN(double) discounts, IN(double) prepayments, IN(Loan) loans, OUT(double) values) {
    enum { STRIP = 32 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double balance[STRIP], rate[STRIP], months[STRIP], payment[STRIP], value[STRIP] = {0};
        long longest = 0;
        for (int l = 0; l < STRIP; l++) {
            Loan loan = loans[MIN(first + l, hi - 1)];
            balance[l] = loan.balance, rate[l] = loan.rate / 12, months[l] = loan.months, longest = MAX(longest, loan.months);
        }
#pragma omp simd
        for (int l = 0; l < STRIP; l++) payment[l] = balance[l] * rate[l] / (1 - pow(1 + rate[l], -months[l]));
        for (long month = 0; month < longest; month++) {
            double share = prepayments[month], discount = discounts[month], now = month;
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                double owed = balance[l] - (payment[l] - balance[l] * rate[l]), early = owed * share;
                value[l] += (payment[l] + early) * (now < months[l] ? discount : 0);
                balance[l] = owed - early, payment[l] *= 1 - share;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) values[first + l] = value[l];
    }
}

// Sines and cosines come from the sides of their triangles.
void geodetic(RANGE, IN(double) positions, OUT(double) latitudes, OUT(double) longitudes, OUT(double) heights) {
    const double a = 6378137.0, b = a * (1 - 1 / 298.257223563), e = 1 - b * b / (a * a), degrees = 180 / M_PI;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double x = positions[3 * i], y = positions[3 * i + 1], z = positions[3 * i + 2], from_axis = sqrt(x * x + y * y);
        double rise = z * a, run = from_axis * b, inverse = 1 / sqrt(rise * rise + run * run), s = rise * inverse, c = run * inverse;
        rise = z + e / (1 - e) * b * s * s * s, run = from_axis - e * a * c * c * c;
        inverse = 1 / sqrt(rise * rise + run * run), s = rise * inverse, c = run * inverse;
        latitudes[i] = atan2(rise, run) * degrees, longitudes[i] = atan2(y, x) * degrees;
        heights[i] = from_axis * c + z * s - a * sqrt(1 - e * s * s);
    }
}
