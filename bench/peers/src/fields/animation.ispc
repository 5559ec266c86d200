#include "../kernel.h"

struct Influences {
    u16 joints[4];
    float weights[4];
};

static const uniform int STRIP = 64;

// The lanes share a vertex's matrix, and then each has a vertex of a strip.
export void skinning(RANGE, IN(float) joints, IN(Influences) skin, IN(float) rest, OUT(float) posed) {
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform float blended[STRIP * 16];
        uniform int n = min(STRIP, hi - first);
        for (uniform int l = 0; l < n; l++) {
            IN(Influences) s = skin + first + l;
            foreach (k = 0 ... 16) {
                float sum = 0;
#pragma unroll
                for (uniform int j = 0; j < 4; j++) sum += s->weights[j] * (joints + 16 * (uniform int)s->joints[j])[k];
                (blended + 16 * l)[k] = sum;
            }
        }
        IN(float) from = rest + 6 * first;
        OUT(float) out = posed + 6 * first;
        foreach (l = 0 ... n) {
            float v[6], normal[3];
#pragma unroll
            for (uniform int k = 0; k < 6; k++) v[k] = from[6 * l + k];
#pragma unroll
            for (uniform int k = 0; k < 3; k++) {
                float x = blended[16 * l + k], y = blended[16 * l + 4 + k], z = blended[16 * l + 8 + k];
                out[6 * l + k] = blended[16 * l + 12 + k] + x * v[0] + y * v[1] + z * v[2];
                normal[k] = x * v[3] + y * v[4] + z * v[5];
            }
            float scale = rsqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
#pragma unroll
            for (uniform int k = 0; k < 3; k++) out[6 * l + 3 + k] = normal[k] * scale;
        }
    }
}
