#include "../kernel.h"

// The corrections are inverted once, which leaves one division for each weight.
void adam(RANGE, float rate, float correction1, float correction2, IN(float) gradients, OUT(float) m, OUT(float) v, OUT(float) weights) {
    float step = rate / correction1, inverse = 1 / correction2;
    for (long i = lo; i < hi; i++) {
        float g = gradients[i];
        m[i] = 0.9f * m[i] + 0.1f * g;
        v[i] = 0.999f * v[i] + 0.001f * g * g;
        weights[i] -= step * m[i] / (sqrtf(v[i] * inverse) + 1e-8f);
    }
}

// Each pass runs along the rows, with the sums of the block's features in arrays.
void batchnorm(RANGE, long samples, long features, IN(float) gamma, IN(float) beta, IN(float) in, OUT(float) out) {
    long count = hi - lo;
    if (count <= 0) return;
    _Alignas(64) float means[count], scales[count];
    gamma += lo, beta += lo, in += lo, out += lo;
    for (long k = 0; k < count; k++) means[k] = scales[k] = 0;
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) means[k] += in[s * features + k];
    for (long k = 0; k < count; k++) means[k] /= samples;
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) {
            float d = in[s * features + k] - means[k];
            scales[k] += d * d;
        }
    for (long k = 0; k < count; k++) scales[k] = gamma[k] / sqrtf(scales[k] / samples + 1e-5f);
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) out[s * features + k] = (in[s * features + k] - means[k]) * scales[k] + beta[k];
}
