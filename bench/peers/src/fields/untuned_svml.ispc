// Built with --math-lib=svml.
#include "../kernel.h"

struct Loan {
    double balance, rate;
    i64 months;
};

// Each lane has a loan, and the gang runs until the longest ends.
export void mortgages(RANGE, IN(double) discounts, IN(double) prepayments, IN(Loan) loans, OUT(double) values) {
    foreach (i = lo ... hi) {
        int months = loans[i].months;
        double balance = loans[i].balance, rate = loans[i].rate / 12, value = 0;
        double payment = balance * rate / (1 - pow(1 + rate, (double)-months));
        uniform int longest = reduce_max(months);
        for (uniform int month = 0; month < longest; month++) {
            balance -= payment - balance * rate;
            double early = balance * prepayments[month];
            value = select(month < months, value + (payment + early) * discounts[month], value);
            balance -= early, payment *= 1 - prepayments[month];
        }
        values[i] = value;
    }
}

// Sines and cosines come from the sides of their triangles.
export void geodetic(RANGE, IN(double) positions, OUT(double) latitudes, OUT(double) longitudes, OUT(double) heights) {
    const uniform double a = 6378137.0d, degrees = 180 / 3.14159265358979323846d;
    const uniform double b = a * (1 - 1 / 298.257223563d);
    const uniform double e = 1 - b * b / (a * a);
    foreach (i = lo ... hi) {
        double x = positions[3 * i], y = positions[3 * i + 1], z = positions[3 * i + 2];
        double from_axis = sqrt(x * x + y * y);
        double rise = z * a, run = from_axis * b;
        double inverse = 1 / sqrt(rise * rise + run * run);
        double s = rise * inverse, c = run * inverse;
        rise = z + e / (1 - e) * b * s * s * s, run = from_axis - e * a * c * c * c;
        inverse = 1 / sqrt(rise * rise + run * run), s = rise * inverse, c = run * inverse;
        latitudes[i] = atan2(rise, run) * degrees, longitudes[i] = atan2(y, x) * degrees;
        heights[i] = from_axis * c + z * s - a * sqrt(1 - e * s * s);
    }
}
