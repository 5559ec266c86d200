#include "../kernel.h"

static inline u8 encloses(uniform int corners, IN(double) polygon, IN(double) slopes, double x, double y) {
    bool odd = false, above = polygon[2 * corners - 1] > y;
    for (uniform int b = 0; b < corners; b++) {
        bool next = polygon[2 * b + 1] > y;
        odd = odd ^ and(above ^ next, x < polygon[2 * b] + slopes[b] * (y - polygon[2 * b + 1]));
        above = next;
    }
    return select(odd, 1, 0);
}

// Each edge's slope is computed once. A whole gang's points are loaded together.
export void geofence(RANGE, uniform int corners, IN(double) polygon, IN(double) points, OUT(u8) inside) {
    OUT(double) slopes = uniform new uniform double[corners];
    for (uniform int b = 0, a = corners - 1; b < corners; a = b++) slopes[b] = (polygon[2 * b] - polygon[2 * a]) / (polygon[2 * b + 1] - polygon[2 * a + 1]);
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        double p = points[2 * first + programIndex], q = points[2 * first + programCount + programIndex];
        inside[first + programIndex] = encloses(corners, polygon, slopes, shuffle(p, q, 2 * programIndex), shuffle(p, q, 2 * programIndex + 1));
    }
    foreach (i = first ... hi) inside[i] = encloses(corners, polygon, slopes, points[2 * i], points[2 * i + 1]);
    delete[] slopes;
}
