#include "../kernel.h"

// Four gangs of outputs hide the latency of the sum.
export void fir(RANGE, uniform int length, IN(float) taps, IN(float) signal, OUT(float) out) {
    uniform int first = lo;
    for (; first + 4 * programCount <= hi; first += 4 * programCount) {
        float sums[4] = {0, 0, 0, 0};
        for (uniform int k = 0; k < length; k++) {
#pragma unroll
            for (uniform int l = 0; l < 4; l++) sums[l] += taps[k] * signal[first + l * programCount + k + programIndex];
        }
#pragma unroll
        for (uniform int l = 0; l < 4; l++) out[first + l * programCount + programIndex] = sums[l];
    }
    foreach (i = first ... hi) {
        float sum = 0;
        for (uniform int k = 0; k < length; k++) sum += taps[k] * signal[i + k];
        out[i] = sum;
    }
}

struct Biquad {
    float b0, b1, b2, a1, a2;
};

#define BANDS 4
export void equaliser(RANGE, uniform int length, IN(Biquad) filters, IN(float) src, OUT(float) out) {
    uniform Biquad f[BANDS] = {filters[0], filters[1], filters[2], filters[3]};
    foreach (i = lo ... hi) {
        float z1[BANDS] = {0, 0, 0, 0}, z2[BANDS] = {0, 0, 0, 0};
        for (uniform int t = 0; t < length; t++) {
            float x = src[i * length + t];
#pragma unroll
            for (uniform int k = 0; k < BANDS; k++) {
                float y = f[k].b0 * x + z1[k];
                z1[k] = f[k].b1 * x + z2[k] - f[k].a1 * y;
                z2[k] = f[k].b2 * x - f[k].a2 * y;
                x = y;
            }
            out[i * length + t] = x;
        }
    }
}

struct Complex {
    float re, im;
};

// Each lane has a frame.
#define FRAME 256
export void spectrogram(RANGE, IN(float) window, IN(Complex) twiddles, IN(float) signal, OUT(float) power) {
    const uniform int n = FRAME, hop = 128, bins = 129;
    uniform int reversed[FRAME];
    reversed[0] = 0;
    for (uniform int k = 1; k < n; k++) reversed[k] = reversed[k >> 1] >> 1 | (k & 1) * (n / 2);
    foreach (i = lo ... hi) {
        Complex z[FRAME];
        for (uniform int k = 0; k < n; k++) z[reversed[k]].re = window[k] * signal[i * hop + k], z[reversed[k]].im = 0;
        for (uniform int span = 1, step = n / 2; span < n; span *= 2, step /= 2)
            for (uniform int k = 0; k < span; k++) {
                uniform Complex w = twiddles[k * step];
                for (uniform int a = k, b = k + span; a < n; a += 2 * span, b += 2 * span) {
                    float re = z[a].re, im = z[a].im, x = z[b].re * w.re - z[b].im * w.im, y = z[b].re * w.im + z[b].im * w.re;
                    z[a].re = re + x, z[a].im = im + y, z[b].re = re - x, z[b].im = im - y;
                }
            }
        for (uniform int k = 0; k < bins; k++) power[i * bins + k] = z[k].re * z[k].re + z[k].im * z[k].im;
    }
}
