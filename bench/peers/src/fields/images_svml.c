#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double pow(double, double), cbrt(double);
#endif

// Each tap runs along a whole row. The middle tap has a weight of 1.
void bilateral(RANGE, long width, float sigma_space, float sigma_range, IN(u8) in, OUT(u8) out) {
    long stride = width + 4;
    float space = 1 / (2 * sigma_space * sigma_space), tone = 1 / (2 * sigma_range * sigma_range);
    _Alignas(64) float middle[width], sum[width], total[width];
    for (long y = lo; y < hi; y++) {
        const u8 *row = in + (y + 2) * stride + 2;
        for (long x = 0; x < width; x++) sum[x] = middle[x] = row[x], total[x] = 1;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++) {
                if (!dx && !dy) continue;
                float near = -(dx * dx + dy * dy) * space;
#pragma omp simd
                for (long x = 0; x < width; x++) {
                    float v = row[dy * stride + dx + x], d = v - middle[x], weight = expf(near - d * d * tone);
                    sum[x] += weight * v, total[x] += weight;
                }
            }
        for (long x = 0; x < width; x++) out[y * width + x] = (int)(sum[x] / total[x] + 0.5f);
    }
}

// The linear value of each level is computed once for each block. A strip's roots are taken in one flat loop.
void cielab(RANGE, IN(u32) pixels, OUT(double) out) {
    enum { STRIP = 256 };
    _Alignas(64) double linear[256], t[3 * STRIP], roots[3 * STRIP];
#pragma omp simd
    for (int k = 0; k < 256; k++) linear[k] = pow((k / 255.0 + 0.055) / 1.055, 2.4);
    for (int k = 0; k / 255.0 <= 0.04045; k++) linear[k] = k / 255.0 / 12.92;
    for (long first = lo; first < hi; first += STRIP) {
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            int pixel = pixels[first + l];
            double r = linear[pixel & 255], g = linear[pixel >> 8 & 255], b = linear[pixel >> 16 & 255];
            t[l] = (0.4124 * r + 0.3576 * g + 0.1805 * b) * (1 / 0.95047);
            t[n + l] = 0.2126 * r + 0.7152 * g + 0.0722 * b;
            t[2 * n + l] = (0.0193 * r + 0.1192 * g + 0.9505 * b) * (1 / 1.08883);
        }
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) roots[k] = cbrt(t[k]);
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) t[k] = t[k] > 216.0 / 24389 ? roots[k] : t[k] * (841.0 / 108) + 4.0 / 29;
        double *lab = out + 3 * first;
#pragma omp simd
        for (long l = 0; l < n; l++) lab[3 * l] = 116 * t[n + l] - 16, lab[3 * l + 1] = 500 * (t[l] - t[n + l]), lab[3 * l + 2] = 200 * (t[n + l] - t[2 * n + l]);
    }
}
