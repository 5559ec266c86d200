// Built with --math-lib=svml.
#include "../kernel.h"

static const uniform int STRIP = 128;

// A strip's factors are computed once for each bead, and its axes then run as one flat loop.
export void langevin(RANGE, uniform i64 seed, uniform double dt, uniform double friction, uniform double temperature, uniform double box,
                     IN(double) masses, IN(double) forces, OUT(double) velocities, OUT(double) positions) {
    const uniform double UNIT = 1.0d / 4294967296.0d, TURN = 6.283185307179586d;
    uniform double damping = exp(-friction * dt);
    uniform double heat = (1 - damping * damping) * temperature, inverse_box = 1 / box;
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform double inverses[3 * STRIP];
        uniform int n = min(STRIP, hi - first), start = 3 * first;
        for (uniform int l = 0; l < n; l++) inverses[3 * l] = inverses[3 * l + 1] = inverses[3 * l + 2] = 1 / masses[first + l];
        foreach (k = 0 ... 3 * n) {
            u64 z = seed + (u64)(start + k) * 0x9E3779B97F4A7C15ull;
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
            z = (z ^ z >> 27) * 0x94D049BB133111EBull;
            z ^= z >> 31;
            double radius = log(((double)(u32)(z >> 32) + 0.5d) * UNIT), angle = (double)(u32)z * (TURN * UNIT);
            double v = damping * ((velocities + start)[k] + dt * (forces + start)[k] * inverses[k]) + sqrt(-2 * heat * inverses[k] * radius) * cos(angle);
            double x = (positions + start)[k] + dt * v;
            (velocities + start)[k] = v, (positions + start)[k] = x - box * floor(x * inverse_box);
        }
    }
}

// A channel's scale and shift are merged with the group's. The activation runs over the whole group.
export void groupnorm(RANGE, uniform int groups, uniform int channels, uniform int pixels, IN(float) gamma, IN(float) beta, IN(float) from, OUT(float) out) {
    uniform int size = channels * pixels;
    for (uniform int g = lo; g < hi; g++) {
        IN(float) x = from + (uniform i64)g * size;
        OUT(float) y = out + (uniform i64)g * size;
        float sums = 0, squares = 0;
        foreach (i = 0 ... size) sums += x[i];
        uniform float mean = reduce_add(sums) / size;
        foreach (i = 0 ... size) squares += (x[i] - mean) * (x[i] - mean);
        uniform float scale = 1 / sqrt(reduce_add(squares) / size + 1e-5f);
        for (uniform int c = 0; c < channels; c++) {
            uniform float a = scale * gamma[g % groups * channels + c];
            uniform float b = beta[g % groups * channels + c] - mean * a;
            foreach (i = c * pixels ... (c + 1) * pixels) y[i] = a * x[i] + b;
        }
        foreach (i = 0 ... size) y[i] /= 1 + exp(-y[i]);
    }
}
