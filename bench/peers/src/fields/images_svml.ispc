// Built with --math-lib=svml.
#include "../kernel.h"

// The middle tap has a weight of 1.
export void bilateral(RANGE, uniform int width, uniform float sigma_space, uniform float sigma_range, IN(u8) src, OUT(u8) out) {
    uniform int stride = width + 4;
    uniform float space = 1 / (2 * sigma_space * sigma_space), tone = 1 / (2 * sigma_range * sigma_range);
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) row = src + (y + 2) * stride + 2;
        foreach (x = 0 ... width) {
            float middle = (int)row[x];
            float sum = middle, total = 1;
            for (uniform int dy = -2; dy <= 2; dy++) {
#pragma unroll
                for (uniform int dx = -2; dx <= 2; dx++)
                    if (dx != 0 || dy != 0) {
                        float v = (int)(row + dy * stride + dx)[x];
                        float weight = exp(-(dx * dx + dy * dy) * space - (v - middle) * (v - middle) * tone);
                        sum += weight * v, total += weight;
                    }
            }
            out[y * width + x] = (int)(sum / total + 0.5f);
        }
    }
}

// ISPC has no cube root.
static inline double perceived(double t) {
    return select(t > 216.0d / 24389, exp(log(t) * (1.0d / 3)), t * (841.0d / 108) + 4.0d / 29);
}

// The linear value of each level is computed once for each block.
export void cielab(RANGE, IN(u32) pixels, OUT(double) out) {
    uniform double linear[256];
    foreach (k = 0 ... 256) {
        double v = k / 255.0d;
        linear[k] = select(v <= 0.04045d, v / 12.92d, pow((v + 0.055d) / 1.055d, (varying double)2.4d));
    }
    foreach (i = lo ... hi) {
        int pixel = pixels[i];
        double r = linear[pixel & 255], g = linear[pixel >> 8 & 255], b = linear[pixel >> 16 & 255];
        double x = perceived((0.4124d * r + 0.3576d * g + 0.1805d * b) * (1 / 0.95047d));
        double y = perceived(0.2126d * r + 0.7152d * g + 0.0722d * b);
        double z = perceived((0.0193d * r + 0.1192d * g + 0.9505d * b) * (1 / 1.08883d));
        out[3 * i] = 116 * y - 16, out[3 * i + 1] = 500 * (x - y), out[3 * i + 2] = 200 * (y - z);
    }
}
