#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double sin(double), cos(double);
#endif

// The ions are copied into an array for each field. Two loops, since gcc would join the calls into a sincos that it cannot vectorise.
void ewald(RANGE, long count, IN(double) ions, IN(double) waves, OUT(double) factors) {
    _Alignas(64) double x[count], y[count], z[count], charges[count], phases[count];
    for (long j = 0; j < count; j++) x[j] = ions[4 * j], y[j] = ions[4 * j + 1], z[j] = ions[4 * j + 2], charges[j] = ions[4 * j + 3];
    for (long i = lo; i < hi; i++) {
        double kx = waves[3 * i], ky = waves[3 * i + 1], kz = waves[3 * i + 2], real = 0, imaginary = 0;
#pragma omp simd reduction(+ : real)
        for (long j = 0; j < count; j++) real += charges[j] * cos(phases[j] = kx * x[j] + ky * y[j] + kz * z[j]);
#pragma omp simd reduction(+ : imaginary)
        for (long j = 0; j < count; j++) imaginary += charges[j] * sin(phases[j]);
        factors[2 * i] = real, factors[2 * i + 1] = imaginary;
    }
}

void crossentropy(RANGE, long classes, IN(float) logits, IN(int) labels, OUT(float) losses, OUT(float) gradients) {
    for (long i = lo; i < hi; i++) {
        const float *row = logits + i * classes;
        float *gradient = gradients + i * classes, top = row[0], sum = 0;
#pragma omp simd reduction(max : top)
        for (long k = 0; k < classes; k++) top = MAX(top, row[k]);
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < classes; k++) sum += gradient[k] = expf(row[k] - top);
        float scale = 1 / sum;
#pragma omp simd
        for (long k = 0; k < classes; k++) gradient[k] *= scale;
        gradient[labels[i]] -= 1;
        losses[i] = logf(sum) + top - row[labels[i]];
    }
}
