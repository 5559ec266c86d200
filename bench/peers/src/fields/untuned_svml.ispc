// Built with --math-lib=svml.
#include "../kernel.h"

static inline int display(float x) {
    float mapped = clamp(x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f), 1e-20f, 1.0f);
    return (int)(255 * exp(log(mapped) * (1 / 2.2f)) + 0.5f);
}

// A gang's pixels are loaded as three vectors and shuffled.
export void tonemap(RANGE, uniform float exposure, IN(float) light, OUT(int) out) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float r, g, b;
        aos_to_soa3((OUT(float))light + 3 * (uniform i64)first, &r, &g, &b);
        (out + first)[programIndex] = display(r * exposure) | display(g * exposure) << 8 | display(b * exposure) << 16 | 0xFF000000;
    }
    foreach (i = first ... hi)
        out[i] = display(light[3 * i] * exposure) | display(light[3 * i + 1] * exposure) << 8 | display(light[3 * i + 2] * exposure) << 16 | 0xFF000000;
}

static inline double saturation(double celsius) { return 0.6108d * exp(17.27d * celsius / (celsius + 237.3d)); }

static const uniform int DAYS = 64;

// A strip is copied into an array for each field.
export void penman(RANGE, IN(double) days, OUT(double) losses) {
    for (uniform int first = lo; first < hi; first += DAYS) {
        uniform double w[6][DAYS];
        uniform int n = min(DAYS, hi - first);
        for (uniform i64 l = 0; l < n; l++)
            for (uniform int k = 0; k < 6; k++) w[k][l] = (days + 6 * (first + l))[k];
        foreach (l = 0 ... n) {
            double mean = (w[0][l] + w[1][l]) / 2;
            double inverse = 1 / (mean + 237.3d), kelvin = mean + 273, wind = w[3][l];
            double gamma = 0.000665d * 101.3d * exp(5.26d * log(1 - 0.0065d / 293 * w[5][l]));
            double slope = 4098 * 0.6108d * exp(17.27d * mean * inverse) * inverse * inverse;
            double deficit = (saturation(w[0][l]) + saturation(w[1][l])) * (0.5d - 0.005d * w[2][l]);
            (losses + first)[l] = (0.408d * slope * w[4][l] * kelvin + gamma * 900 * wind * deficit) / (kelvin * (slope + gamma * (1 + 0.34d * wind)));
        }
    }
}
