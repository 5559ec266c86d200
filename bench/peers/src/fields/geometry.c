#include "../kernel.h"

// Each edge's slope is computed once, and a strip of points meets it together. The last may repeat to fill one.
void geofence(RANGE, long corners, IN(double) polygon, IN(double) points, OUT(u8) inside) {
    enum { STRIP = 32 };
    double slopes[corners];
    for (long b = 0, a = corners - 1; b < corners; a = b++) slopes[b] = (polygon[2 * b] - polygon[2 * a]) / (polygon[2 * b + 1] - polygon[2 * a + 1]);
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) double x[STRIP], y[STRIP];
        _Alignas(64) long odd[STRIP] = {0};
        if (i + STRIP <= hi)
            for (int l = 0; l < STRIP; l++) x[l] = points[2 * (i + l)], y[l] = points[2 * (i + l) + 1];
        else
            for (int l = 0; l < STRIP; l++) x[l] = points[2 * MIN(i + l, hi - 1)], y[l] = points[2 * MIN(i + l, hi - 1) + 1];
        for (long b = 0, a = corners - 1; b < corners; a = b++) {
            double ax = polygon[2 * a], ay = polygon[2 * a + 1], by = polygon[2 * b + 1], low = MIN(ay, by), high = MAX(ay, by), slope = slopes[b];
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) odd[l] ^= (low <= y[l]) & (y[l] < high) & (x[l] < ax + slope * (y[l] - ay));
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) inside[i + l] = odd[l];
    }
}
