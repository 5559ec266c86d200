#include "../kernel.h"

// Another of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double cos(double);
#endif

// A strip's factors are computed once for each bead, and its axes then run as flat loops.
void langevin(RANGE, long seed, double dt, double friction, double temperature, double box, IN(double) masses, IN(double) forces,
              OUT(double) velocities, OUT(double) positions) {
    enum { STRIP = 128 };
    double damping = exp(-friction * dt), heat = (1 - damping * damping) * temperature, inverse_box = 1 / box;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double inverse[3 * STRIP], radius[3 * STRIP], angle[3 * STRIP];
        long n = MIN(STRIP, hi - first), start = 3 * first;
#pragma omp simd
        for (long l = 0; l < n; l++) inverse[3 * l] = inverse[3 * l + 1] = inverse[3 * l + 2] = 1 / masses[first + l];
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) {
            u64 z = seed + (start + k) * 0x9E3779B97F4A7C15;
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
            z = (z ^ z >> 27) * 0x94D049BB133111EB;
            z ^= z >> 31;
            radius[k] = ((u32)(z >> 32) + 0.5) * 0x1p-32, angle[k] = (u32)z * (2 * M_PI * 0x1p-32);
        }
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) radius[k] = log(radius[k]);
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) angle[k] = cos(angle[k]);
#pragma omp simd
        for (long k = 0; k < 3 * n; k++) {
            double v = damping * (velocities[start + k] + dt * forces[start + k] * inverse[k]) + sqrt(-2 * heat * inverse[k] * radius[k]) * angle[k];
            double x = positions[start + k] + dt * v;
            velocities[start + k] = v, positions[start + k] = x - box * floor(x * inverse_box);
        }
    }
}

// A channel's scale and shift are merged with the group's. The activation runs over the whole group.
void groupnorm(RANGE, long groups, long channels, long pixels, IN(float) gamma, IN(float) beta, IN(float) in, OUT(float) out) {
    long size = channels * pixels;
    for (long g = lo; g < hi; g++) {
        const float *x = in + g * size;
        float *y = out + g * size, mean = 0, squares = 0;
#pragma omp simd reduction(+ : mean)
        for (long i = 0; i < size; i++) mean += x[i];
        mean /= size;
#pragma omp simd reduction(+ : squares)
        for (long i = 0; i < size; i++) squares += (x[i] - mean) * (x[i] - mean);
        float scale = 1 / sqrtf(squares / size + 1e-5f);
        for (long c = 0; c < channels; c++) {
            float a = scale * gamma[g % groups * channels + c], b = beta[g % groups * channels + c] - mean * a;
#pragma omp simd
            for (long i = c * pixels; i < (c + 1) * pixels; i++) y[i] = a * x[i] + b;
        }
#pragma omp simd
        for (long i = 0; i < size; i++) y[i] /= 1 + expf(-y[i]);
    }
}
