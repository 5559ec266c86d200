#include "../kernel.h"

// A gang's pixels are neighbours, so their bins lie within two vectors, from which shuffles take them.
export void backproject(RANGE, uniform int n, uniform int angles, uniform int bins, IN(float) cosines, IN(float) sines, IN(float) sinogram, OUT(float) slice) {
    for (uniform int y = lo; y < hi; y++)
        for (uniform int first = 0; first < n; first += programCount) {
            float x = min(first + programIndex, n - 1) - n / 2, sum = 0;
            for (uniform int a = 0; a < angles; a++) {
                float t = x * cosines[a] + ((y - n / 2) * sines[a] + bins / 2);
                int bin = (int)t;
                uniform int least = min(extract(bin, 0), extract(bin, programCount - 1));
                IN(float) window = sinogram + a * bins + least;
                float lower = window[programIndex], upper = (window + programCount)[programIndex];
                float left = shuffle(lower, upper, bin - least), right = shuffle(lower, upper, bin - least + 1);
                sum += left + (t - bin) * (right - left);
            }
            if (first + programIndex < n) (slice + (uniform i64)y * n + first)[programIndex] = sum * (PI / angles);
        }
}
