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
