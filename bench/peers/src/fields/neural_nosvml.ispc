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
