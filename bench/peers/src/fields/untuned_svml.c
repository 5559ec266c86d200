#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double pow(double, double), cbrt(double);
#endif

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

// The best score is found first, and then its class. A strip's exponentials are taken together.
void yolo(RANGE, long side, long classes, float stride, IN(float) anchors, IN(float) logits, OUT(float) boxes, OUT(int) labels) {
    enum { STRIP = 64 };
    int count = classes, across = side;
    for (int first = lo; first < hi; first += STRIP) {
        _Alignas(64) float e[6][STRIP];
        int n = MIN(STRIP, hi - first);
        for (int l = 0; l < n; l++) {
            const float *p = logits + (first + l) * (5 + classes), *scores = p + 5;
            float best = -INFINITY;
            int label = count;
#pragma omp simd reduction(max : best)
            for (int c = 0; c < count; c++) best = MAX(scores[c], best);
            for (int c = 0; c < count; c++) {
                int candidate = c | -(scores[c] != best);
                label = MIN((u32)label, (u32)candidate);
            }
            labels[first + l] = label;
            e[0][l] = -p[0], e[1][l] = -p[1], e[2][l] = p[2], e[3][l] = p[3], e[4][l] = -p[4], e[5][l] = -best;
        }
        for (int k = 0; k < 6; k++)
#pragma omp simd
            for (int l = 0; l < n; l++) e[k][l] = expf(e[k][l]);
#pragma omp simd
        for (int l = 0; l < n; l++) e[0][l] = 1 / (1 + e[0][l]), e[1][l] = 1 / (1 + e[1][l]), e[4][l] = 1 / ((1 + e[4][l]) * (1 + e[5][l]));
        for (int l = 0; l < n; l++) {
            int cell = (first + l) / 3, anchor = (first + l) % 3;
            float *box = boxes + 5L * (first + l);
            box[0] = (cell % across + e[0][l]) * stride, box[1] = (cell / across % across + e[1][l]) * stride;
            box[2] = anchors[2 * anchor] * e[2][l], box[3] = anchors[2 * anchor + 1] * e[3][l], box[4] = e[4][l];
        }
    }
}
