// Built with --math-lib=svml.
#include "../kernel.h"

struct Orbit {
    double axis, eccentricity, anomaly, motion;
};

// A gang advances until all of its orbits have converged.
export void kepler(RANGE, uniform double time, IN(Orbit) orbits, OUT(double) positions) {
    foreach (i = lo ... hi) {
        Orbit o = orbits[i];
        double e = o.eccentricity, mean = o.anomaly + o.motion * time, s, c;
        double anomaly = mean + e * sin(mean);
        for (uniform int turn = 0; turn < 20; turn++) {
            sincos(anomaly, &s, &c);
            double step = (anomaly - e * s - mean) / (1 - e * c);
            anomaly -= step;
            if (all(abs(step) < 1d-10)) break;
        }
        sincos(anomaly, &s, &c);
        positions[2 * i] = o.axis * (c - e), positions[2 * i + 1] = o.axis * sqrt(1 - e * e) * s;
    }
}

// A gang's chains are loaded together. It may pass the last chain, which the harness pads.
#define BOND(from, to, axis) (atoms[3 * to + axis] - atoms[3 * from + axis])
export void dihedrals(RANGE, IN(double) atoms, OUT(int) chains, OUT(double) angles) {
    foreach (i = lo ... hi) {
        int p, q, r, s;
        aos_to_soa4(chains + 4 * extract(i, 0), &p, &q, &r, &s);
        double ax = BOND(p, q, 0), ay = BOND(p, q, 1), az = BOND(p, q, 2), bx = BOND(q, r, 0), by = BOND(q, r, 1), bz = BOND(q, r, 2);
        double cx = BOND(r, s, 0), cy = BOND(r, s, 1), cz = BOND(r, s, 2);
        double nx = by * cz - bz * cy, ny = bz * cx - bx * cz, nz = bx * cy - by * cx;
        angles[i] = atan2(sqrt(bx * bx + by * by + bz * bz) * (ax * nx + ay * ny + az * nz),
                          (ay * bz - az * by) * nx + (az * bx - ax * bz) * ny + (ax * by - ay * bx) * nz);
    }
}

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
