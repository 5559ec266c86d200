// Apart from neural.ispc, where SVML would turn each square root into a call.
#include "../kernel.h"

// The corrections are inverted once, which leaves one division for each weight.
export void adam(RANGE, uniform float rate, uniform float correction1, uniform float correction2, IN(float) gradients, OUT(float) m, OUT(float) v, OUT(float) weights) {
    uniform float step = rate / correction1, inverse = 1 / correction2;
    foreach (i = lo ... hi) {
        float g = gradients[i];
        float mean = 0.9f * m[i] + 0.1f * g, square = 0.999f * v[i] + 0.001f * g * g;
        m[i] = mean, v[i] = square;
        weights[i] -= step * mean / (sqrt(square * inverse) + 1e-8f);
    }
}

// Each pass runs along the rows, with the sums of the block's features in arrays.
export void batchnorm(RANGE, uniform int samples, uniform int features, IN(float) gamma, IN(float) beta, IN(float) src, OUT(float) out) {
    uniform int count = hi - lo;
    OUT(float) means = uniform new uniform float[2 * count];
    OUT(float) scales = means + count;
    gamma += lo, beta += lo, src += lo, out += lo;
    foreach (k = 0 ... 2 * count) means[k] = 0;
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) means[k] += (src + s * features)[k];
    foreach (k = 0 ... count) means[k] /= samples;
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) {
            float d = (src + s * features)[k] - means[k];
            scales[k] += d * d;
        }
    foreach (k = 0 ... count) scales[k] = gamma[k] / sqrt(scales[k] / samples + 1e-5f);
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) (out + s * features)[k] = ((src + s * features)[k] - means[k]) * scales[k] + beta[k];
    delete[] means;
}

struct Detection {
    float left, top, right, bottom;
    int kind;
};

static const uniform int MOST_BOXES = 1024;

// An image's boxes are copied into an array for each field. One that is kept then strikes out the later ones, in whole vectors.
export void nms(RANGE, uniform int count, uniform float threshold, IN(Detection) detections, OUT(u8) kept) {
    uniform float left[MOST_BOXES], top[MOST_BOXES], right[MOST_BOXES], bottom[MOST_BOXES], area[MOST_BOXES];
    uniform int kind[MOST_BOXES], alive[MOST_BOXES], padded = (count + programCount - 1) & -programCount;
    foreach (j = count ... padded) left[j] = top[j] = right[j] = bottom[j] = area[j] = kind[j] = alive[j] = 0;
    for (uniform i64 image = lo; image < hi; image++) {
        for (uniform i64 j = 0; j < count; j++) {
            IN(Detection) d = detections + image * count + j;
            left[j] = d->left, top[j] = d->top, right[j] = d->right, bottom[j] = d->bottom, kind[j] = d->kind;
        }
        foreach (j = 0 ... count) area[j] = (right[j] - left[j]) * (bottom[j] - top[j]), alive[j] = 1;
        for (uniform int i = 0; i < count; i++) {
            (kept + image * count)[i] = alive[i];
            if (alive[i] == 0) continue;
            uniform float l = left[i], t = top[i], r = right[i], b = bottom[i], own = area[i];
            uniform int same = kind[i];
            foreach (j = (i + 1) & -programCount ... padded) {
                float shared = max(min(right[j], r) - max(left[j], l), 0.0f) * (min(bottom[j], b) - max(top[j], t));
                alive[j] = select(and(kind[j] == same, shared > threshold * (own + area[j] - shared)), (int)0, alive[j]);
            }
        }
    }
}
