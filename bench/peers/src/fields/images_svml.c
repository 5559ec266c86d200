#include "../kernel.h"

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
