#include "../kernel.h"

// The lanes share a row of the covariance, which by its symmetry is also a column. The motion's zeros and ones are left out.
// A strip's rows first move in one flat loop.
void kalman(RANGE, float dt, float drift, float noise, IN(float) sightings, IN(float) tracks, OUT(float) next) {
    enum { STRIP = 32 };
    const float drift_x[4] = {0, 0, drift, 0}, drift_y[4] = {0, 0, 0, drift};
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float moved[20 * STRIP];
        const float *in = tracks + 20 * first;
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 20 * n; k += 4)
            moved[k] = in[k] + dt * in[k + 2], moved[k + 1] = in[k + 1] + dt * in[k + 3], moved[k + 2] = in[k + 2], moved[k + 3] = in[k + 3];
        for (long l = 0; l < n; l++) {
            const float *state = moved + 20 * l, *u = state + 12, *v = state + 16, *sighting = sightings + 2 * (first + l);
            float *out = next + 20 * (first + l), x[4], y[4];
#pragma omp simd
            for (int c = 0; c < 4; c++) x[c] = state[4 + c] + dt * u[c], y[c] = state[8 + c] + dt * v[c];
            float sxx = x[0] + noise, sxy = x[1], syy = y[1] + noise, inverse = 1 / (sxx * syy - sxy * sxy);
            float miss_x = sighting[0] - state[0], miss_y = sighting[1] - state[1];
#pragma omp simd
            for (int c = 0; c < 4; c++) {
                float gain_x = (x[c] * syy - y[c] * sxy) * inverse, gain_y = (y[c] * sxx - x[c] * sxy) * inverse;
                out[c] = state[c] + gain_x * miss_x + gain_y * miss_y;
                out[4 + c] = x[c] - x[0] * gain_x - y[0] * gain_y;
                out[8 + c] = y[c] - x[1] * gain_x - y[1] * gain_y;
                out[12 + c] = u[c] + drift_x[c] - x[2] * gain_x - y[2] * gain_y;
                out[16 + c] = v[c] + drift_y[c] - x[3] * gain_x - y[3] * gain_y;
            }
        }
    }
}
