#include "../kernel.h"

// A strip of outputs stays in registers.
void fir(RANGE, long length, IN(float) taps, IN(float) signal, OUT(float) out) {
    enum { STRIP = 64 };
    long i = lo;
    for (; i + STRIP <= hi; i += STRIP) {
        float sums[STRIP] = {0};
        for (long k = 0; k < length; k++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) sums[l] += taps[k] * signal[i + k + l];
        for (int l = 0; l < STRIP; l++) out[i + l] = sums[l];
    }
    for (; i < hi; i++) {
        float sum = 0;
        for (long k = 0; k < length; k++) sum += taps[k] * signal[i + k];
        out[i] = sum;
    }
}

typedef struct {
    float b0, b1, b2, a1, a2;
} Biquad;

// A strip of clips advances together, through a transposed tile. The last may repeat to fill one.
void equaliser(RANGE, long length, IN(Biquad) filters, IN(float) in, OUT(float) out) {
    enum { BANDS = 4, STRIP = 16, TILE = 96 };
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) float z1[BANDS][STRIP] = {0}, z2[BANDS][STRIP] = {0}, tile[TILE][STRIP];
        for (long first = 0; first < length; first += TILE) {
            long count = MIN(TILE, length - first);
            for (long t = 0; t < count; t++)
                for (int l = 0; l < STRIP; l++) tile[t][l] = in[MIN(i + l, hi - 1) * length + first + t];
            for (long t = 0; t < count; t++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    float x = tile[t][l];
#pragma GCC unroll 4
                    for (int k = 0; k < BANDS; k++) {
                        float y = filters[k].b0 * x + z1[k][l];
                        z1[k][l] = filters[k].b1 * x + z2[k][l] - filters[k].a1 * y;
                        z2[k][l] = filters[k].b2 * x - filters[k].a2 * y;
                        x = y;
                    }
                    tile[t][l] = x;
                }
            for (int l = 0; l < MIN(STRIP, hi - i); l++)
                for (long t = 0; t < count; t++) out[(i + l) * length + first + t] = tile[t][l];
        }
    }
}

// A strip of frames advances together, with real and imaginary parts apart. The last may repeat to fill one.
void spectrogram(RANGE, IN(float) window, IN(float) twiddles, IN(float) signal, OUT(float) power) {
    enum { N = 256, HOP = 128, BINS = 129, STRIP = 16 };
    u8 reversed[N] = {0};
    for (int k = 1; k < N; k++) reversed[k] = reversed[k / 2] / 2 | k % 2 * (N / 2);
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) float z[N][2][STRIP];
        for (int k = 0; k < N; k++)
            for (int l = 0; l < STRIP; l++) z[reversed[k]][0][l] = window[k] * signal[MIN(i + l, hi - 1) * HOP + k], z[reversed[k]][1][l] = 0;
        for (long half = 1, step = N; half < N; half *= 2, step /= 2)
            for (long k = 0; k < half; k++) {
                float c = twiddles[k * step], s = twiddles[k * step + 1];
                for (long a = k, b = k + half; a < N; a += 2 * half, b += 2 * half)
#pragma omp simd
                    for (int l = 0; l < STRIP; l++) {
                        float re = z[a][0][l], im = z[a][1][l], x = z[b][0][l] * c - z[b][1][l] * s, y = z[b][0][l] * s + z[b][1][l] * c;
                        z[a][0][l] = re + x, z[a][1][l] = im + y, z[b][0][l] = re - x, z[b][1][l] = im - y;
                    }
            }
        for (int k = 0; k < BINS; k++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) z[k][0][l] = z[k][0][l] * z[k][0][l] + z[k][1][l] * z[k][1][l];
        for (int l = 0; l < MIN(STRIP, hi - i); l++)
            for (int k = 0; k < BINS; k++) power[(i + l) * BINS + k] = z[k][0][l];
    }
}
