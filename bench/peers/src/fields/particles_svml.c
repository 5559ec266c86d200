#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double sin(double), cos(double), atan2(double, double);
#endif

enum { SOLVED = 16 };

// Two loops, since gcc would join the calls into a sincos that it cannot vectorise.
static __attribute__((noinline)) void sines_and_cosines(IN(double) angles, OUT(double) sines, OUT(double) cosines) {
#pragma omp simd
    for (int l = 0; l < SOLVED; l++) sines[l] = sin(angles[l]);
#pragma omp simd
    for (int l = 0; l < SOLVED; l++) cosines[l] = cos(angles[l]);
}

typedef struct {
    double axis, eccentricity, anomaly, motion;
} Orbit;

// A strip of orbits advances until all have converged. The last may repeat to fill one.
void kepler(RANGE, double time, IN(Orbit) orbits, OUT(double) positions) {
    for (long i = lo; i < hi; i += SOLVED) {
        _Alignas(64) double e[SOLVED], mean[SOLVED], anomaly[SOLVED], s[SOLVED], c[SOLVED];
        for (int l = 0; l < SOLVED; l++) {
            Orbit o = orbits[MIN(i + l, hi - 1)];
            e[l] = o.eccentricity, mean[l] = o.anomaly + o.motion * time;
        }
#pragma omp simd
        for (int l = 0; l < SOLVED; l++) anomaly[l] = mean[l] + e[l] * sin(mean[l]);
        sines_and_cosines(anomaly, s, c);
        for (long round = 0, any = 1; round < 20 && any; round++) {
            any = 0;
#pragma omp simd reduction(| : any)
            for (int l = 0; l < SOLVED; l++) {
                double step = (anomaly[l] - e[l] * s[l] - mean[l]) / (1 - e[l] * c[l]);
                anomaly[l] -= step, any |= fabs(step) >= 1e-10;
            }
            sines_and_cosines(anomaly, s, c);
        }
        long count = MIN(SOLVED, hi - i);
#pragma omp simd
        for (long l = 0; l < count; l++) {
            double axis = orbits[i + l].axis;
            positions[2 * (i + l)] = axis * (c[l] - e[l]), positions[2 * (i + l) + 1] = axis * sqrt(1 - e[l] * e[l]) * s[l];
        }
    }
}

#define BOND(k, axis) (atoms[3 * chains[4 * i + k + 1] + axis] - atoms[3 * chains[4 * i + k] + axis])
void dihedrals(RANGE, IN(double) atoms, IN(int) chains, OUT(double) angles) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double ax = BOND(0, 0), ay = BOND(0, 1), az = BOND(0, 2), bx = BOND(1, 0), by = BOND(1, 1), bz = BOND(1, 2);
        double cx = BOND(2, 0), cy = BOND(2, 1), cz = BOND(2, 2);
        double nx = by * cz - bz * cy, ny = bz * cx - bx * cz, nz = bx * cy - by * cx;
        angles[i] = atan2(sqrt(bx * bx + by * by + bz * bz) * (ax * nx + ay * ny + az * nz),
                          (ay * bz - az * by) * nx + (az * bx - ax * bz) * ny + (ax * by - ay * bx) * nz);
    }
}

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
