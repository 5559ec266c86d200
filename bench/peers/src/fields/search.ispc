#include "../kernel.h"

export void scoreint8(RANGE, uniform int dim, IN(i8) query, IN(i8) vectors, OUT(int) scores) {
    for (uniform int i = lo; i < hi; i++) {
        IN(i8) v = vectors + i * dim;
        int sum = 0;
        foreach (k = 0 ... dim) sum += (i16)v[k] * (i16)query[k];
        scores[i] = reduce_add(sum);
    }
}

export void distance(RANGE, uniform int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float sum = 0;
        foreach (k = 0 ... dim) {
            float d = v[k] - query[k];
            sum += d * d;
        }
        out[i] = reduce_add(sum);
    }
}

// Scalar on purpose: a varying popcnt is done lane by lane.
export void hamming(RANGE, IN(int64) query, IN(int64) codes, OUT(int) out) {
    uniform int64 a = query[0], b = query[1], c = query[2], d = query[3];
    for (uniform int i = lo; i < hi; i++) {
        IN(int64) code = codes + 4 * i;
        out[i] = popcnt(code[0] ^ a) + popcnt(code[1] ^ b) + popcnt(code[2] ^ c) + popcnt(code[3] ^ d);
    }
}

static inline int closest(uniform int k, IN(Point) centres, float x, float y, float z) {
    int best = 0;
    float least = 1e30f;
    for (uniform int c = 0; c < k; c++) {
        float dx = x - centres[c].x, dy = y - centres[c].y, dz = z - centres[c].z;
        float d = dx * dx + dy * dy + dz * dz;
        best = select(d < least, (varying int)c, best);
        least = min(d, least);
    }
    return best;
}

export void nearest(RANGE, uniform int k, IN(Point) centres, uniform Point *uniform points, OUT(int) cluster) {
    uniform int i = lo;
    for (; i + programCount <= hi; i += programCount) {
        float x, y, z;
        aos_to_soa3(&points[i].x, &x, &y, &z);
        cluster[i + programIndex] = closest(k, centres, x, y, z);
    }
    foreach (j = i ... hi) cluster[j] = closest(k, centres, points[j].x, points[j].y, points[j].z);
}

export void cosine(RANGE, uniform int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float dot = 0, norm = 0;
        foreach (k = 0 ... dim) dot += v[k] * query[k], norm += v[k] * v[k];
        out[i] = reduce_add(dot) / sqrt(reduce_add(norm));
    }
}

// A vector's codes are loaded as one word, to avoid gathers of bytes.
export void quantised(RANGE, IN(float) tables, IN(u64) codes, OUT(float) out) {
    foreach (i = lo ... hi) {
        u32 halves[2] = {(u32)codes[i], (u32)(codes[i] >> 32)};
        float sum = 0;
#pragma unroll
        for (uniform int m = 0; m < 8; m++) sum += tables[m * 256 + (int)(halves[m / 4] >> m % 4 * 8 & 255)];
        out[i] = sum;
    }
}

// Scalar on purpose: lanes would collide.
export void centroids(RANGE, IN(Point) points, IN(int) cluster, OUT(double) totals) {
    for (uniform int i = lo; i < hi; i++) {
        OUT(double) total = totals + 4 * cluster[i];
        total[0] += points[i].x, total[1] += points[i].y, total[2] += points[i].z, total[3] += 1;
    }
}
