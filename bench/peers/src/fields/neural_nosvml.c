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

typedef struct {
    float left, top, right, bottom;
    int class;
} Detection;

// An image's boxes are copied into an array for each field. One that is kept then strikes out the later ones, in whole vectors.
void nms(RANGE, long count, float threshold, IN(Detection) detections, OUT(u8) kept) {
    const long padded = (count + 15) & -16;
    _Alignas(64) float left[padded], top[padded], right[padded], bottom[padded], area[padded];
    _Alignas(64) int class[padded], alive[padded];
    for (long j = count; j < padded; j++) left[j] = top[j] = right[j] = bottom[j] = area[j] = class[j] = alive[j] = 0;
    for (long image = lo; image < hi; image++) {
        for (long j = 0; j < count; j++) {
            Detection d = detections[image * count + j];
            left[j] = d.left, top[j] = d.top, right[j] = d.right, bottom[j] = d.bottom, class[j] = d.class, alive[j] = 1;
            area[j] = (d.right - d.left) * (d.bottom - d.top);
        }
        for (long i = 0; i < count; i++) {
            if (!(kept[image * count + i] = alive[i])) continue;
            float l = left[i], t = top[i], r = right[i], b = bottom[i], own = area[i];
            int kind = class[i];
#pragma omp simd
            for (long j = (i + 1) & -16; j < padded; j++) {
                float width = MIN(r, right[j]) - MAX(l, left[j]), height = MIN(b, bottom[j]) - MAX(t, top[j]), shared = MAX(width, 0.0f) * height;
                alive[j] &= (class[j] != kind) | (shared <= threshold * (own + area[j] - shared));
            }
        }
    }
}
