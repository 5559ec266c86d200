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
