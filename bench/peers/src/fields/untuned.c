#include "../kernel.h"

typedef u32 __attribute__((aligned(1), may_alias)) Unaligned;

// Two neighbours come in one word: the upper pair begins its word, and the lower pair ends its own, so both stay inside the image.
// A pixel that falls outside reads the first corner. The words are fetched in a loop of their own.
void warp(RANGE, int width, int height, IN(float) m, IN(u8) src, OUT(u8) dst) {
    _Alignas(64) int at[width], kept[width];
    _Alignas(64) u32 corners[width];
    _Alignas(64) float across[width], down[width];
    float right = width - 1, bottom = height - 1, du = m[0], dv = m[3];
    const u8 *below = src + width - 2;
    for (long y = lo; y < hi; y++) {
        float u0 = m[1] * y + m[2], v0 = m[4] * y + m[5];
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float u = du * x + u0, v = dv * x + v0;
            int column = u, row = v, inside = (u >= 0) & (v >= 0) & (u < right) & (v < bottom);
            at[x] = (row * width + column) & -inside, kept[x] = -inside, across[x] = u - column, down[x] = v - row;
        }
#pragma omp simd
        for (int x = 0; x < width; x++) corners[x] = (*(const Unaligned *)(src + at[x]) & 0xFFFF) | (*(const Unaligned *)(below + at[x]) & 0xFFFF0000);
        u8 *to = dst + y * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float a = (int)(corners[x] & 255), b = (int)(corners[x] >> 8 & 255), c = (int)(corners[x] >> 16 & 255), d = (int)(corners[x] >> 24);
            float upper = a + (b - a) * across[x], lower = c + (d - c) * across[x], value = upper + (lower - upper) * down[x] + 0.5f;
            to[x] = (int)value & kept[x];
        }
    }
}

void normalise(RANGE, long dim, IN(float) vectors, OUT(float) units) {
    enum { LANES = 32 };
    long whole = dim & -LANES;
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        _Alignas(64) float sums[LANES] = {0}, sixteen[16], eight[8], four[4];
        for (long k = 0; k < whole; k += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) sums[l] += v[k + l] * v[k + l];
#pragma omp simd
        for (int l = 0; l < 16; l++) sixteen[l] = sums[l] + sums[l + 16];
#pragma omp simd
        for (int l = 0; l < 8; l++) eight[l] = sixteen[l] + sixteen[l + 8];
#pragma omp simd
        for (int l = 0; l < 4; l++) four[l] = eight[l] + eight[l + 4];
        float squares = (four[0] + four[2]) + (four[1] + four[3]);
        for (long k = whole; k < dim; k++) squares += v[k] * v[k];
        float length = sqrtf(squares), scale = 1 / MAX(length, 1e-12f);
#pragma omp simd
        for (long k = 0; k < dim; k++) units[i * dim + k] = v[k] * scale;
    }
}

// The second sum counts each byte once for each place from it to the end, so it is a dot product with a ramp.
void adler32(RANGE, IN(u8) data, OUT(u32) checksums) {
    enum { PAGE = 4096, MODULUS = 65521 };
    _Alignas(64) i16 ramp[PAGE];
    for (int k = 0; k < PAGE; k++) ramp[k] = PAGE - k;
    for (long i = lo; i < hi; i++) {
        const u8 *page = data + i * PAGE;
        int a = 1, b = PAGE; // b stays below 2^31
        for (int k = 0; k < PAGE; k++) a += page[k], b += (i16)page[k] * ramp[k];
        checksums[i] = (u32)b % MODULUS << 16 | (u32)a % MODULUS;
    }
}

static inline u8 is(u8 c, u8 wanted) { return -(c == wanted); }

// A strip's bytes are classified in one flat loop. A product then collects one class's bits from each eight.
void jsonmarks(RANGE, IN(u8) text, OUT(u64) found) {
    enum { STRIP = 32 };
    _Alignas(64) union { u8 bytes[64 * STRIP]; u64 words[8 * STRIP]; } classes;
    _Alignas(64) union { u8 bytes[4][8 * STRIP]; u64 words[4][STRIP]; } planes;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 64 * count; k++) {
            u8 c = text[64 * first + k], folded = c | 32;
            u8 operator = is(folded, '{') | is(folded, '}') | is(c, ':') | is(c, ','), space = is(c, ' ') | is(c, '\t') | is(c, '\n') | is(c, '\r');
            classes.bytes[k] = (is(c, '"') & 1) | (is(c, '\\') & 2) | (operator & 4) | (space & 8);
        }
#pragma omp simd
        for (long w = 0; w < 8 * count; w++)
#pragma GCC unroll 4
            for (int class = 0; class < 4; class++) planes.bytes[class][w] = (classes.words[w] >> class & 0x0101010101010101) * 0x0102040810204080 >> 56;
        for (long l = 0; l < count; l++)
            for (int class = 0; class < 4; class++) found[4 * (first + l) + class] = planes.words[class][l];
    }
}

// Each value is loaded as a word and masked. A block whose last word could pass the end of the data is copied first.
void streamvbyte(RANGE, IN(int) offsets, IN(u8) controls, IN(u8) data, OUT(u32) values) {
    enum { BLOCK = 128 };
    static const u32 masks[4] = {0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};
    u8 ends[256][4], spare[4 * BLOCK + 4] = {0};
    _Alignas(64) u32 kept[256][4];
    for (int c = 0; c < 256; c++)
        for (int l = 0, end = 0; l < 4; l++) ends[c][l] = end += (c >> 2 * l & 3) + 1, kept[c][l] = masks[c >> 2 * l & 3];
    for (long i = lo; i < hi; i++) {
        const u8 *from = data + offsets[i];
        if (offsets[hi] - offsets[i + 1] < 3) from = memcpy(spare, from, offsets[i + 1] - offsets[i]);
        for (long g = i * (BLOCK / 4); g < (i + 1) * (BLOCK / 4); g++) {
            long c = controls[g];
            values[4 * g] = *(const Unaligned *)from & kept[c][0];
            for (int l = 1; l < 4; l++) values[4 * g + l] = *(const Unaligned *)(from + ends[c][l - 1]) & kept[c][l];
            from += ends[c][3];
        }
    }
}

// The nine fine rows are summed first, with whole vectors, and then the neighbours along that sum.
void coarsen(RANGE, long n, IN(double) fine, OUT(double) coarse) {
    long side = 2 * n + 1;
    _Alignas(64) double sums[side];
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            const double *a = fine + (2 * z * side + 2 * y) * side, *b = a + side * side, *c = b + side * side;
#pragma omp simd
            for (long x = 0; x < side; x++) {
                double corners = (a[x] + a[x + 2 * side]) + (c[x] + c[x + 2 * side]), edges = (a[x + side] + c[x + side]) + (b[x] + b[x + 2 * side]);
                sums[x] = corners + 2 * edges + 4 * b[x + side];
            }
            double *to = coarse + (z * n + y) * n;
#pragma omp simd
            for (long x = 0; x < n; x++) to[x] = (sums[2 * x] + sums[2 * x + 2] + 2 * sums[2 * x + 1]) * (1.0 / 64);
        }
}

// The averages of four assets advance together; the last may repeat to fill them. The changes and the quotients run along each asset's days.
void rsi(RANGE, long days, long period, IN(double) closes, OUT(double) indexes) {
    enum { STRIP = 4 };
    long steps = days - 1, padded = (steps + 7) & -8;
    _Alignas(64) double fresh[padded], kept[padded], gains[STRIP][padded], losses[STRIP][padded];
    for (long t = 0; t < steps; t++) fresh[t] = 1.0 / MIN(t + 1, period), kept[t] = 1 - fresh[t];
    for (long first = lo; first < hi; first += STRIP) {
        for (int l = 0; l < STRIP; l++) {
            const double *prices = closes + MIN(first + l, hi - 1) * days;
#pragma omp simd
            for (long t = 0; t < steps; t++) {
                double change = (prices[t + 1] - prices[t]) * fresh[t];
                gains[l][t] = MAX(change, 0), losses[l][t] = MAX(-change, 0);
            }
        }
        double gain[STRIP] = {0}, loss[STRIP] = {0};
        for (long t = 0; t < steps; t++)
            for (int l = 0; l < STRIP; l++) gains[l][t] = gain[l] = gain[l] * kept[t] + gains[l][t], losses[l][t] = loss[l] = loss[l] * kept[t] + losses[l][t];
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            double *to = indexes + (first + l) * steps;
#pragma omp simd
            for (long t = 0; t < steps; t++) {
                double total = gains[l][t] + losses[l][t], index = 100 * gains[l][t] / total;
                to[t] = total == 0 ? 50 : index;
            }
        }
    }
}

static inline u8 twice(u8 b) { return (u8)(b + b) ^ ((i8)b < 0 ? 0x1d : 0); }

// A strip of both parities stays in registers while it meets every shard.
void raid6(RANGE, long shards, long size, IN(u8) data, OUT(u8) parity_p, OUT(u8) parity_q) {
    enum { STRIP = 128 };
    const u8 *last = data + (shards - 1) * size;
    long first = lo;
    for (; first + STRIP <= hi; first += STRIP) {
        _Alignas(64) u8 p[STRIP], q[STRIP];
        for (int l = 0; l < STRIP; l++) p[l] = q[l] = last[first + l];
        for (long s = shards - 2; s >= 0; s--) {
            const u8 *from = data + s * size + first;
#pragma omp simd
            for (int l = 0; l < STRIP; l++) p[l] ^= from[l], q[l] = twice(q[l]) ^ from[l];
        }
        for (int l = 0; l < STRIP; l++) parity_p[first + l] = p[l], parity_q[first + l] = q[l];
    }
    for (long i = first; i < hi; i++) {
        u8 p = last[i], q = p;
        for (long s = shards - 2; s >= 0; s--) p ^= data[s * size + i], q = twice(q) ^ data[s * size + i];
        parity_p[i] = p, parity_q[i] = q;
    }
}
