#include "../kernel.h"

static inline float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float slope(int hash, float x, float y) { return (hash & 1 ? -x : x) + (hash & 2 ? -y : y); }

// Each octave runs along a whole row, whose cells' four hashes are first joined, so that one gather brings them.
void perlin(RANGE, int width, long octaves, float frequency, IN(u8) table, OUT(float) heights) {
    int corners[256];
    for (long j = lo; j < hi; j++) {
        float *out = heights + j * width, scale = frequency, amplitude = 1;
        memset(out, 0, width * sizeof *out);
        for (long o = 0; o < octaves; o++, scale *= 2, amplitude /= 2) {
            float top = floorf(j * scale), y = j * scale - top, v = fade(y);
            const u8 *row = table + ((int)top & 255);
            for (int c = 0; c <= MIN((int)(width * scale), 255); c++)
                corners[c] = row[table[c]] | row[table[c] + 1] << 8 | row[table[c + 1]] << 16 | (u32)row[table[c + 1] + 1] << 24;
#pragma omp simd
            for (int i = 0; i < width; i++) {
                int left = i * scale, h = corners[left & 255];
                float x = i * scale - left, u = fade(x);
                out[i] += amplitude * lerp(lerp(slope(h, x, y), slope(h >> 16, x - 1, y), u), lerp(slope(h >> 8, x, y - 1), slope(h >> 24, x - 1, y - 1), u), v);
            }
        }
    }
}

// A strip of rays is transposed, and meets one triangle at a time, without branches; the last may repeat to fill it.
void raycast(RANGE, long count, double reach, IN(double) mesh, IN(double) rays, OUT(int) hits, OUT(double) distances) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double r[6][STRIP], nearest[STRIP];
        _Alignas(64) i64 hit[STRIP];
        for (int l = 0; l < STRIP; l++) {
            for (int k = 0; k < 6; k++) r[k][l] = rays[6 * MIN(first + l, hi - 1) + k];
            nearest[l] = reach, hit[l] = -1;
        }
        for (long i = 0; i < count; i++) {
            const double *t = mesh + 9 * i;
            double bx = t[3] - t[0], by = t[4] - t[1], bz = t[5] - t[2], cx = t[6] - t[0], cy = t[7] - t[1], cz = t[8] - t[2];
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                double ox = r[0][l] - t[0], oy = r[1][l] - t[1], oz = r[2][l] - t[2], dx = r[3][l], dy = r[4][l], dz = r[5][l];
                double px = dy * cz - dz * cy, py = dz * cx - dx * cz, pz = dx * cy - dy * cx;
                double qx = oy * bz - oz * by, qy = oz * bx - ox * bz, qz = ox * by - oy * bx;
                double determinant = bx * px + by * py + bz * pz, inverse = 1 / determinant;
                double u = (ox * px + oy * py + oz * pz) * inverse, v = (dx * qx + dy * qy + dz * qz) * inverse;
                double distance = (cx * qx + cy * qy + cz * qz) * inverse;
                int closer = (fabs(determinant) >= 1e-9) & (u >= 0) & (v >= 0) & (u + v <= 1) & (distance > 1e-9) & (distance < nearest[l]);
                nearest[l] = closer ? distance : nearest[l], hit[l] = closer ? i : hit[l];
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) hits[first + l] = hit[l], distances[first + l] = nearest[l];
    }
}
