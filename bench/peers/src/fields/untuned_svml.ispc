// Built with --math-lib=svml.
#include "../kernel.h"

// Each lane has a wavevector, and all meet one ion at a time.
export void ewald(RANGE, uniform int count, IN(double) ions, IN(double) waves, OUT(double) factors) {
    foreach (i = lo ... hi) {
        double kx = waves[3 * i], ky = waves[3 * i + 1], kz = waves[3 * i + 2], real = 0, imaginary = 0;
        for (uniform int j = 0; j < count; j++) {
            IN(double) ion = ions + 4 * j;
            double s, c;
            sincos(kx * ion[0] + ky * ion[1] + kz * ion[2], &s, &c);
            real += ion[3] * c, imaginary += ion[3] * s;
        }
        factors[2 * i] = real, factors[2 * i + 1] = imaginary;
    }
}

export void crossentropy(RANGE, uniform int classes, IN(float) logits, IN(int) labels, OUT(float) losses, OUT(float) gradients) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) row = logits + (uniform i64)i * classes;
        OUT(float) gradient = gradients + (uniform i64)i * classes;
        float tops = row[0], sums = 0;
        foreach (k = 0 ... classes) tops = max(tops, row[k]);
        uniform float top = reduce_max(tops);
        foreach (k = 0 ... classes) {
            float e = exp(row[k] - top);
            gradient[k] = e, sums += e;
        }
        uniform float sum = reduce_add(sums);
        uniform float scale = 1 / sum;
        foreach (k = 0 ... classes) gradient[k] *= scale;
        gradient[labels[i]] -= 1;
        losses[i] = log(sum) + top - row[labels[i]];
    }
}
