#include "../kernel.h"

// A strip's channels run as one flat loop, and are then joined into pixels.
void tonemap(RANGE, float exposure, IN(float) in, OUT(u32) out) {
    enum { STRIP = 256 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) int levels[3 * STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) {
            float x = in[3 * first + k] * exposure, mapped = x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f);
            mapped = MAX(mapped, 1e-20f);
            int level = 255 * expf(logf(mapped) * (1 / 2.2f)) + 0.5f;
            levels[k] = MIN(level, 255);
        }
#pragma omp simd
        for (long l = 0; l < n; l++) out[first + l] = levels[3 * l] | levels[3 * l + 1] << 8 | levels[3 * l + 2] << 16 | 0xFF000000;
    }
}

static inline double saturation(double celsius) { return 0.6108 * exp(17.27 * celsius / (celsius + 237.3)); }

// A strip is copied into an array for each field.
void penman(RANGE, IN(double) days, OUT(double) losses) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double w[6][STRIP];
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < n; l++)
            for (int k = 0; k < 6; k++) w[k][l] = days[6 * (first + l) + k];
#pragma omp simd
        for (long l = 0; l < n; l++) {
            double mean = (w[0][l] + w[1][l]) / 2, inverse = 1 / (mean + 237.3), kelvin = mean + 273, wind = w[3][l];
            double gamma = 0.000665 * 101.3 * exp(5.26 * log(1 - 0.0065 / 293 * w[5][l]));
            double slope = 4098 * 0.6108 * exp(17.27 * mean * inverse) * inverse * inverse;
            double deficit = (saturation(w[0][l]) + saturation(w[1][l])) * (0.5 - 0.005 * w[2][l]);
            losses[first + l] = (0.408 * slope * w[4][l] * kelvin + gamma * 900 * wind * deficit) / (kelvin * (slope + gamma * (1 + 0.34 * wind)));
        }
    }
}
