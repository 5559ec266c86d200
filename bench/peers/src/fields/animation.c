#include "../kernel.h"

typedef struct {
    u16 joints[4];
    float weights[4];
} Influences;

// The lanes share a vertex's matrix, and then its columns. A strip's normals are scaled together.
void skinning(RANGE, IN(float) joints, IN(Influences) skin, IN(float) rest, OUT(float) posed) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float blended[STRIP][16], positions[STRIP][4], normals[STRIP][4], scales[STRIP];
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < n; l++) {
            const Influences *s = skin + first + l;
            const float *a = joints + 16 * s->joints[0], *b = joints + 16 * s->joints[1], *c = joints + 16 * s->joints[2], *d = joints + 16 * s->joints[3];
#pragma omp simd
            for (int k = 0; k < 16; k++) blended[l][k] = s->weights[0] * a[k] + s->weights[1] * b[k] + s->weights[2] * c[k] + s->weights[3] * d[k];
        }
        for (long l = 0; l < n; l++) {
            const float *m = blended[l], *v = rest + 6 * (first + l);
#pragma omp simd
            for (int k = 0; k < 4; k++) {
                positions[l][k] = m[12 + k] + m[k] * v[0] + m[4 + k] * v[1] + m[8 + k] * v[2];
                normals[l][k] = m[k] * v[3] + m[4 + k] * v[4] + m[8 + k] * v[5];
            }
        }
#pragma omp simd
        for (long l = 0; l < n; l++) scales[l] = 1 / sqrtf(normals[l][0] * normals[l][0] + normals[l][1] * normals[l][1] + normals[l][2] * normals[l][2]);
        for (long l = 0; l < n; l++) {
            float *out = posed + 6 * (first + l);
            for (int k = 0; k < 3; k++) out[k] = positions[l][k], out[3 + k] = normals[l][k] * scales[l];
        }
    }
}
