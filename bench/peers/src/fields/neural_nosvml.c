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
