// Built with --math-lib=svml.
#include "../kernel.h"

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
