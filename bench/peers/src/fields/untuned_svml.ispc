// Built with --math-lib=svml.
#include "../kernel.h"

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

static const uniform int STRIP = 64;

// The lanes share the classes of one prediction, and then each has a box of a strip.
export void yolo(RANGE, uniform int side, uniform int classes, uniform float stride, IN(float) anchors, IN(float) logits, OUT(float) boxes, OUT(int) labels) {
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform int n = min(STRIP, hi - first);
        uniform float bests[STRIP];
        IN(float) strip = logits + (uniform i64)first * (5 + classes);
        for (uniform int l = 0; l < n; l++) {
            IN(float) scores = strip + l * (5 + classes) + 5;
            float best = scores[0];
            int label = 0;
            foreach (c = 0 ... classes) label = select(scores[c] > best, c, label), best = max(scores[c], best);
            bests[l] = reduce_max(best);
            labels[first + l] = reduce_min(select(best == bests[l], label, (varying int)classes));
        }
        foreach (l = 0 ... n) {
            int i = first + l, at = l * (5 + classes);
            int cell = i / 3, anchor = i % 3;
            int row = cell / side;
            boxes[5 * i] = (cell - row * side + 1 / (1 + exp(-strip[at]))) * stride;
            boxes[5 * i + 1] = (row % side + 1 / (1 + exp(-strip[at + 1]))) * stride;
            boxes[5 * i + 2] = anchors[2 * anchor] * exp(strip[at + 2]);
            boxes[5 * i + 3] = anchors[2 * anchor + 1] * exp(strip[at + 3]);
            boxes[5 * i + 4] = 1 / ((1 + exp(-strip[at + 4])) * (1 + exp(-bests[l])));
        }
    }
}
