#include "../kernel.h"

typedef float<4> Row;

static inline uniform Row moved(IN(float) row, uniform Row step) {
    uniform Row all = {row[0], row[1], row[2], row[3]}, speeds = {row[2], row[3], row[2], row[3]};
    return all + step * speeds;
}

static inline void put(OUT(float) to, uniform Row row) { to[0] = row.x, to[1] = row.y, to[2] = row.z, to[3] = row.w; }

// A lane for each track would gather and scatter 20 numbers. So a short vector holds a row of the covariance,
// which by its symmetry is also a column. The motion's zeros and ones are left out.
export void kalman(RANGE, uniform float dt, uniform float drift, uniform float noise, IN(float) sightings, IN(float) tracks, OUT(float) next) {
    uniform Row step = {dt, dt, 0, 0}, drift_x = {0, 0, drift, 0}, drift_y = {0, 0, 0, drift};
    for (uniform i64 i = lo; i < hi; i++) {
        IN(float) from = tracks + 20 * i;
        OUT(float) out = next + 20 * i;
        uniform Row state = moved(from, step), u = moved(from + 12, step), v = moved(from + 16, step);
        uniform Row x = moved(from + 4, step) + dt * u, y = moved(from + 8, step) + dt * v;
        uniform float sxx = x.x + noise, sxy = x.y, syy = y.y + noise;
        uniform float inverse = 1 / (sxx * syy - sxy * sxy);
        uniform Row gain_x = (x * syy - y * sxy) * inverse, gain_y = (y * sxx - x * sxy) * inverse;
        put(out, state + gain_x * (sightings[2 * i] - state.x) + gain_y * (sightings[2 * i + 1] - state.y));
        put(out + 4, x - x.x * gain_x - y.x * gain_y);
        put(out + 8, y - x.y * gain_x - y.y * gain_y);
        put(out + 12, u + drift_x - x.z * gain_x - y.z * gain_y);
        put(out + 16, v + drift_y - x.w * gain_x - y.w * gain_y);
    }
}
