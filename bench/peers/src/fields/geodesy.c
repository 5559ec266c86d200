#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double atan2(double, double);
#endif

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
