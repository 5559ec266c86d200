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
