#include "../kernel.h"

// The pixels between four centres share four tables, which are interleaved so that one word holds a level of each.
void clahe(RANGE, long width, long height, long tile, IN(u8) tables, IN(u8) in, OUT(u8) out) {
    int across = width / tile, down = height / tile;
    float step = 1.0f / tile;
    for (int ty = -1; ty < down; ty++) {
        int top = ty * tile + tile / 2, first = MAX(top, lo), last = MIN(top + tile, hi);
        for (int tx = -1; tx < across && first < last; tx++) {
            const u8 *above = tables + 256 * across * MAX(ty, 0), *below = tables + 256 * across * MIN(ty + 1, down - 1);
            int west = 256 * MAX(tx, 0), east = 256 * MIN(tx + 1, across - 1);
            int left = tx * tile + tile / 2, from = MAX(left, 0), until = MIN(left + tile, width);
            u32 corners[256];
            for (int k = 0; k < 256; k++) corners[k] = above[west + k] | above[east + k] << 8 | below[west + k] << 16 | (u32)below[east + k] << 24;
            for (long y = first; y < last; y++) {
                float fy = (y - top + 0.5f) * step;
#pragma omp simd
                for (int x = from; x < until; x++) {
                    u32 four = corners[in[y * width + x]];
                    int a = four & 255, b = four >> 8 & 255, c = four >> 16 & 255, d = four >> 24;
                    float fx = (x - left + 0.5f) * step, upper = a + fx * (b - a), lower = c + fx * (d - c);
                    out[y * width + x] = (int)(upper + fy * (lower - upper) + 0.5f);
                }
            }
        }
    }
}

// A strip of series is transposed; the last may repeat to fill it. One row of costs is updated in place.
void dtw(RANGE, IN(float) query, IN(float) series, OUT(float) distances) {
    enum { LENGTH = 32, STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float points[LENGTH][STRIP], costs[LENGTH][STRIP], left[STRIP], diagonal[STRIP];
        for (int l = 0; l < STRIP; l++)
            for (int j = 0; j < LENGTH; j++) points[j][l] = series[MIN(first + l, hi - 1) * LENGTH + j];
        for (int j = 0; j < LENGTH; j++)
            for (int l = 0; l < STRIP; l++) costs[j][l] = INFINITY;
        for (int i = 0; i < LENGTH; i++) {
            for (int l = 0; l < STRIP; l++) left[l] = INFINITY, diagonal[l] = i ? INFINITY : 0;
            for (int j = 0; j < LENGTH; j++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    float d = query[i] - points[j][l], up = costs[j][l], earlier = MIN(diagonal[l], up);
                    costs[j][l] = left[l] = d * d + MIN(earlier, left[l]), diagonal[l] = up;
                }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) distances[first + l] = sqrtf(left[l]);
    }
}

// A strip of keys meets one server at a time.
void rendezvous(RANGE, long count, IN(u64) servers, IN(u64) keys, OUT(int) owners) {
    enum { STRIP = 128 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u64 highest[STRIP] = {0}, owner[STRIP] = {0};
        long n = MIN(STRIP, hi - first);
        for (long i = 0; i < count; i++)
#pragma omp simd
            for (long l = 0; l < n; l++) {
                u64 x = keys[first + l] ^ servers[i];
                x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9, x = (x ^ x >> 27) * 0x94D049BB133111EB, x ^= x >> 31;
                u64 wins = -(u64)(x > highest[l]);
                owner[l] = (wins & i) | (~wins & owner[l]), highest[l] = MAX(x, highest[l]);
            }
        for (long l = 0; l < n; l++) owners[first + l] = owner[l];
    }
}

static inline u64 append(u64 number, u8 c, int *wrong) {
    u8 digit = c - '0', letter = c - 'A';
    *wrong |= (digit > 9) & (letter > 25);
    return digit <= 9 ? number * 10 + digit : number * 100 + letter + 10;
}

// The remainder is taken once for eight characters, which 64 bits can hold.
void iban(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    for (long i = lo; i < hi; i++) {
        const u8 *account = text + offsets[i];
        int length = offsets[i + 1] - offsets[i], wrong = 0, at = 4;
        valid[i] = 0;
        if (length < 15 || length > 34) continue;
        u64 number = 0;
        for (; at + 8 <= length; at += 8, number %= 97)
            for (int k = 0; k < 8; k++) number = append(number, account[at + k], &wrong);
        for (; at < length; at++) number = append(number, account[at], &wrong);
        number %= 97;
        for (int k = 0; k < 4; k++) number = append(number, account[k], &wrong);
        valid[i] = !wrong & (number % 97 == 1);
    }
}

static inline float in_range(float c) {
    c = MAX(c, 0.0f);
    return MIN(c, 65408.0f);
}

// Half of the ninth bit is added to the brightest channel's bits, so that rounding carries into its exponent.
void rgb9e5(RANGE, IN(float) colours, OUT(u32) packed) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float r = in_range(colours[3 * i]), g = in_range(colours[3 * i + 1]), b = in_range(colours[3 * i + 2]);
        float warm = MAX(r, g), cold = MAX(b, 0x1p-16f);
        union { float number; u32 bits; } brightest = {MAX(warm, cold)}, scale;
        u32 exponent = (brightest.bits + 0x4000) >> 23;
        scale.bits = (262 - exponent) << 23;
        float s = scale.number;
        packed[i] = (int)(r * s + 0.5f) | (int)(g * s + 0.5f) << 9 | (int)(b * s + 0.5f) << 18 | (exponent - 111) << 27;
    }
}

// The spacing is taken out of the root.
void smagorinsky(RANGE, long n, double h, IN(double) u, IN(double) v, IN(double) w, OUT(double) viscosity) {
    long row = n + 2, plane = row * row;
    double scale = 0.17 * 0.17 * h / 2;
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            long start = (z + 1) * plane + (y + 1) * row + 1;
#define RISE(f, step) (f[start + x + step] - f[start + x - step])
#pragma omp simd
            for (long x = 0; x < n; x++) {
                double xx = RISE(u, 1), yy = RISE(v, row), zz = RISE(w, plane);
                double xy = RISE(u, row) + RISE(v, 1), xz = RISE(u, plane) + RISE(w, 1), yz = RISE(v, plane) + RISE(w, row);
                viscosity[(z * n + y) * n + x] = scale * sqrt(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
            }
        }
}

// A strip of molecules is transposed, and steps until all of it has converged; the last may repeat to fill it.
void shake(RANGE, double tolerance, IN(double) before, IN(double) moved, OUT(double) after) {
    enum { STRIP = 32 };
    static const double mobilities[3] = {1 / 15.999, 1 / 1.008, 1 / 1.008}, squares[3] = {0.1 * 0.1, 0.1633 * 0.1633, 0.1 * 0.1};
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double atoms[9][STRIP], along[9][STRIP];
        for (int l = 0; l < STRIP; l++) {
            long at = 9 * MIN(first + l, hi - 1);
            for (int k = 0; k < 9; k++) atoms[k][l] = moved[at + k], along[k][l] = before[at + k] - before[at + (k + 3) % 9];
        }
        i64 unsettled = 1;
        for (int step = 0; step < 100 && unsettled; step++) {
            unsettled = 0;
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 3
                for (int i = 0; i < 3; i++) {
                    int j = (i + 1) % 3, a = 3 * i, b = 3 * j;
                    double x = atoms[a][l] - atoms[b][l], y = atoms[a + 1][l] - atoms[b + 1][l], z = atoms[a + 2][l] - atoms[b + 2][l];
                    double rx = along[a][l], ry = along[a + 1][l], rz = along[a + 2][l], miss = squares[i] - (x * x + y * y + z * z);
                    i64 off = -(i64)(fabs(miss) > tolerance * squares[i]);
                    union { double number; i64 bits; } push = {miss / (2 * (mobilities[i] + mobilities[j]) * (x * rx + y * ry + z * rz))};
                    push.bits &= off, unsettled |= off;
                    double forth = push.number * mobilities[i], back = push.number * mobilities[j];
                    atoms[a][l] += forth * rx, atoms[a + 1][l] += forth * ry, atoms[a + 2][l] += forth * rz;
                    atoms[b][l] -= back * rx, atoms[b + 1][l] -= back * ry, atoms[b + 2][l] -= back * rz;
                }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 9; k++) after[9 * (first + l) + k] = atoms[k][l];
    }
}

// The product's high half is rounded and shifted in 32 bits, which is exact for a shift of at least 2.
void requantise(RANGE, long channels, int zero_point, IN(int) biases, IN(int) multipliers, IN(int) shifts, IN(int) sums, OUT(i8) out) {
    for (long y = lo; y < hi; y++)
#pragma omp simd
        for (long c = 0; c < channels; c++) {
            int high = (i64)(sums[y * channels + c] + biases[c]) * multipliers[c] >> 32;
            int level = (((high >> (shifts[c] - 2)) + 1) >> 1) + zero_point;
            level = MAX(level, -128);
            out[y * channels + c] = MIN(level, 127);
        }
}
