#include "../kernel.h"

// Each projection is added to a whole row of the slice.
void backproject(RANGE, long n, long angles, long bins, IN(float) cosines, IN(float) sines, IN(float) sinogram, OUT(float) slice) {
    int width = n, middle = n / 2;
    float scale = M_PI / angles;
    for (long y = lo; y < hi; y++) {
        float *sums = slice + y * n;
        memset(sums, 0, n * sizeof(float));
        for (long a = 0; a < angles; a++) {
            const float *row = sinogram + a * bins;
            float cosine = cosines[a], offset = (y - middle) * sines[a] + bins / 2;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                float t = (x - middle) * cosine + offset;
                int bin = t;
                sums[x] += row[bin] + (t - bin) * (row[bin + 1] - row[bin]);
            }
        }
        for (long x = 0; x < n; x++) sums[x] *= scale;
    }
}
