#include "../kernel.h"

// Stands for the logarithm of zero, since a difference of infinities is NaN.
#define NEVER -1e30f

// The gap is bounded to keep exp off its slow path.
static inline float log_add(float a, float b) {
    float gap = fabsf(a - b);
    return MAX(a, b) + logf(1 + expf(-MIN(gap, 30.0f)));
}

// Each lane has a clip of a strip; the last may repeat to fill it. Row j of blanks comes after row j of labels, whose first is never reached.
// A label shares the sum of the blank before it, unless it repeats the last label.
void ctc(RANGE, long frames, long classes, long length, IN(int) texts, IN(float) log_probs, OUT(float) losses) {
    enum { STRIP = 16, MOST = 33 * STRIP };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float blanks[MOST], labels[MOST], merged[MOST], emitted[MOST], silent[STRIP];
        _Alignas(64) int starts[STRIP], places[MOST], repeats[MOST];
        long n = MIN(STRIP, hi - first), size = length * STRIP;
        for (long l = 0; l < STRIP; l++) {
            const int *text = texts + (first + MIN(l, n - 1)) * length;
            starts[l] = MIN(l, n - 1) * frames * classes;
            for (long j = 0; j < length; j++) places[j * STRIP + l] = starts[l] + text[j], repeats[j * STRIP + l] = j > 0 && text[j] == text[j - 1];
        }
        for (long k = 0; k < size + STRIP; k++) blanks[k] = k < STRIP ? 0 : NEVER, labels[k] = NEVER;
        for (long t = 0; t < frames; t++) {
            const float *rows = log_probs + (first * frames + t) * classes;
            for (long l = 0; l < STRIP; l++) silent[l] = rows[starts[l]];
            for (long k = 0; k < size; k++) emitted[k] = rows[places[k]];
#pragma omp simd
            for (long k = 0; k < size + STRIP; k++) merged[k] = log_add(blanks[k], labels[k]);
#pragma omp simd
            for (long k = 0; k < size; k++) {
                float alone = blanks[k], both = merged[k];
                labels[k + STRIP] = log_add(labels[k + STRIP], repeats[k] ? alone : both) + emitted[k];
            }
            for (long k = 0; k <= size; k += STRIP)
#pragma omp simd
                for (long l = 0; l < STRIP; l++) blanks[k + l] = merged[k + l] + silent[l];
        }
#pragma omp simd
        for (long l = 0; l < n; l++) losses[first + l] = -log_add(blanks[size + l], labels[size + l]);
    }
}
