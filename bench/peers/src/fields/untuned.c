#include "../kernel.h"

// Both counts share one sum, in its two halves.
void tanimoto(RANGE, IN(u64) query, IN(u64) library, OUT(float) scores) {
    enum { WORDS = 32 };
    for (long i = lo; i < hi; i++) {
        u64 counts = 0;
#pragma omp simd reduction(+ : counts)
        for (int k = 0; k < WORDS; k++) {
            u64 word = library[i * WORDS + k];
            counts += (u64)__builtin_popcountll(word & query[k]) + ((u64)__builtin_popcountll(word | query[k]) << 32);
        }
        int both = counts, either = counts >> 32;
        scores[i] = (float)both / MAX(either, 1);
    }
}

static const int rotations[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
static const u64 round_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000, 0x000000000000808B, 0x0000000080000001,
    0x8000000080008081, 0x8000000000008009, 0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
    0x000000000000800A, 0x800000008000000A, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static inline u64 rotate(u64 x, int by) { return x << by | x >> (-by & 63); }

// A strip of messages is transposed; the last may repeat to fill it. A round is unrolled.
void sha3(RANGE, IN(u64) messages, OUT(u64) digests) {
    enum { STRIP = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u64 a[25][STRIP] = {0};
        for (int l = 0; l < STRIP; l++) {
            for (int k = 0; k < 8; k++) a[k][l] = messages[8 * MIN(first + l, hi - 1) + k];
            a[8][l] = 6, a[16][l] = 1ull << 63;
        }
        for (int round = 0; round < 24; round++)
            for (int l = 0; l < STRIP; l++) {
                u64 parity[5], b[25];
#pragma GCC unroll 5
                for (int x = 0; x < 5; x++) parity[x] = a[x][l] ^ a[x + 5][l] ^ a[x + 10][l] ^ a[x + 15][l] ^ a[x + 20][l];
#pragma GCC unroll 25
                for (int k = 0; k < 25; k++) {
                    int x = k % 5, y = k / 5;
                    b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(a[k][l] ^ (parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1)), rotations[k]);
                }
#pragma GCC unroll 25
                for (int k = 0; k < 25; k++) a[k][l] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
                a[0][l] ^= round_constants[round];
            }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 4; k++) digests[4 * (first + l) + k] = a[k][l];
    }
}

static inline i64 parse_duration(const u8 *at, const u8 *end) {
    static const int milliseconds[256] = {['h'] = 3600000, ['m'] = 60000, ['s'] = 1000};
    if (at == end) return -1;
    u64 total = 0;
    while (at < end) {
        const u8 *start = at;
        u64 count = 0;
        for (; at < end && (u8)(*at - '0') <= 9; at++) count = count * 10 + *at - '0';
        if (at == start || at == end || !milliseconds[*at]) return -1;
        int milli = (at[0] == 'm') & (at + 1 < end) & (at[1] == 's');
        total += count * (milli ? 1 : milliseconds[*at]), at += 1 + milli;
    }
    return total * 1000000;
}

// Units come from a table, and the byte after one is read even past the end.
void durations(RANGE, IN(int) offsets, IN(u8) text, OUT(i64) out) {
    for (long i = lo; i < hi; i++) out[i] = parse_duration(text + offsets[i], text + offsets[i + 1]);
}

// The exponent and mantissa are the leading bits of the sample as a float.
void mulaw(RANGE, IN(i16) samples, OUT(u8) codes) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        int sample = samples[i], size = abs(sample);
        union { float number; int bits; } biased = {MIN(size, 32635) + 132};
        codes[i] = ~((sample >> 8 & 0x80) | ((biased.bits >> 19) - (134 << 4)));
    }
}

static inline double minmod(double a, double b) {
    double least = MIN(a, b), greatest = MAX(a, b), negative = MIN(greatest, 0.0);
    return MAX(least, negative);
}

static inline double flux(const double *q, long step, double speed) {
    double here = q[0], there = q[step], behind = here - q[-step], ahead = q[2 * step] - there;
    double half = 0.5 * minmod(there - here, speed > 0 ? behind : ahead);
    return speed * (speed > 0 ? here + half : there - half);
}

// Each face is computed once. A row's north faces are the next row's south faces.
void muscl(RANGE, long n, double ratio, IN(double) u, IN(double) v, IN(double) q, OUT(double) next) {
    long row = n + 4;
    double west[n + 1], south[n];
#pragma omp simd
    for (long x = 0; x < n; x++) south[x] = flux(q + (lo + 1) * row + 2 + x, row, v[(lo + 1) * row + 2 + x]);
    for (long y = lo; y < hi; y++) {
        long start = (y + 2) * row + 2;
#pragma omp simd
        for (long x = 0; x <= n; x++) west[x] = flux(q + start + x - 1, 1, u[start + x - 1]);
#pragma omp simd
        for (long x = 0; x < n; x++) {
            double north = flux(q + start + x, row, v[start + x]);
            next[y * n + x] = q[start + x] - ratio * (west[x + 1] - west[x] + north - south[x]), south[x] = north;
        }
    }
}

enum { DAYS = 32 };

static inline __attribute__((always_inline)) void bands(int days, long window, double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    double means[DAYS] = {0}, squares[DAYS] = {0}, inverse = 1.0 / window;
    for (long k = 0; k < window; k++)
#pragma omp simd
        for (int l = 0; l < days; l++) means[l] += prices[k + l];
    for (int l = 0; l < days; l++) means[l] *= inverse;
    for (long k = 0; k < window; k++)
#pragma omp simd
        for (int l = 0; l < days; l++) squares[l] += (prices[k + l] - means[l]) * (prices[k + l] - means[l]);
#pragma omp simd
    for (int l = 0; l < days; l++) {
        double width = deviations * sqrt(squares[l] * inverse);
        lower[l] = means[l] - width, upper[l] = means[l] + width;
    }
}

// A strip of days advances together.
void bollinger(RANGE, long window, double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    long i = lo;
    for (; i + DAYS <= hi; i += DAYS) bands(DAYS, window, deviations, prices + i, lower + i, upper + i);
    bands(hi - i, window, deviations, prices + i, lower + i, upper + i);
}

static inline float blend(const float *f, int i, int n, float fx, float fy) {
    float south = f[i] + fx * (f[i + 2] - f[i]), north = f[i + 2 * n] + fx * (f[i + 2 * n + 2] - f[i + 2 * n]);
    return south + fy * (north - south);
}

// A strip of particles takes each of the four stages together.
void tracers(RANGE, long side, float dt, IN(float) current, IN(float) before, OUT(float) after) {
    enum { STRIP = 256 };
    const float ahead[4] = {0, dt / 2, dt / 2, dt}, weights[4] = {dt / 6, dt / 3, dt / 3, dt / 6}, edge = side - 1;
    int n = side;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float u[STRIP] = {0}, v[STRIP] = {0}, dx[STRIP] = {0}, dy[STRIP] = {0};
        const float *at = before + 2 * first;
        long count = MIN(STRIP, hi - first);
        for (int stage = 0; stage < 4; stage++)
#pragma omp simd
            for (long l = 0; l < count; l++) {
                float x = at[2 * l] + ahead[stage] * u[l], y = at[2 * l + 1] + ahead[stage] * v[l];
                x = MAX(x, 0.0f), y = MAX(y, 0.0f), x = MIN(x, edge), y = MIN(y, edge);
                int column = MIN((int)x, n - 2), row = MIN((int)y, n - 2), i = 2 * (row * n + column);
                u[l] = blend(current, i, n, x - column, y - row), v[l] = blend(current, i + 1, n, x - column, y - row);
                dx[l] += weights[stage] * u[l], dy[l] += weights[stage] * v[l];
            }
        for (long l = 0; l < count; l++) after[2 * (first + l)] = at[2 * l] + dx[l], after[2 * (first + l) + 1] = at[2 * l + 1] + dy[l];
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
