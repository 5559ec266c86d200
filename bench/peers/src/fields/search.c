#include "../kernel.h"

void scoreint8(RANGE, int dim, IN(i8) query, IN(i8) vectors, OUT(int) scores) {
    for (long i = lo; i < hi; i++) {
        int sum = 0;
        for (long k = 0; k < dim; k++) sum += vectors[i * dim + k] * query[k];
        scores[i] = sum;
    }
}

void distance(RANGE, int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < dim; k++) {
            float d = vectors[i * dim + k] - query[k];
            sum += d * d;
        }
        out[i] = sum;
    }
}

void hamming(RANGE, IN(u64) query, IN(u64) codes, OUT(int) out) {
    for (long i = lo; i < hi; i++) {
        int differ = 0;
        for (int k = 0; k < 4; k++) differ += __builtin_popcountll(codes[4 * i + k] ^ query[k]);
        out[i] = differ;
    }
}

// The points advance in strips, since gcc does not vectorise a loop around another.
void nearest(RANGE, int k, IN(Point) centres, IN(Point) points, OUT(int) cluster) {
    enum { STRIP = 32 };
    for (long i = lo; i < hi; i += STRIP) {
        int count = MIN(STRIP, hi - i), best[STRIP] = {0};
        float x[STRIP] = {0}, y[STRIP] = {0}, z[STRIP] = {0}, least[STRIP];
        for (int l = 0; l < count; l++) x[l] = points[i + l].x, y[l] = points[i + l].y, z[l] = points[i + l].z;
        for (int l = 0; l < STRIP; l++) least[l] = 1e30f;
        for (int c = 0; c < k; c++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                float dx = x[l] - centres[c].x, dy = y[l] - centres[c].y, dz = z[l] - centres[c].z;
                float d = dx * dx + dy * dy + dz * dz;
                best[l] = d < least[l] ? c : best[l];
                least[l] = MIN(d, least[l]);
            }
        for (int l = 0; l < count; l++) cluster[i + l] = best[l];
    }
}

void cosine(RANGE, int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        float dot = 0, norm = 0;
#pragma omp simd reduction(+ : dot, norm)
        for (long k = 0; k < dim; k++) dot += v[k] * query[k], norm += v[k] * v[k];
        out[i] = dot / sqrtf(norm);
    }
}

void quantised(RANGE, IN(float) tables, IN(u8) codes, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        float sum = 0;
        for (int m = 0; m < 8; m++) sum += tables[m * 256 + codes[8 * i + m]];
        out[i] = sum;
    }
}

void centroids(RANGE, IN(Point) points, IN(int) cluster, OUT(double) totals) {
    for (long i = lo; i < hi; i++) {
        double *total = totals + 4 * cluster[i];
        total[0] += points[i].x, total[1] += points[i].y, total[2] += points[i].z, total[3] += 1;
    }
}
