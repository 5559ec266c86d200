#include "../kernel.h"

// Each gradient is computed once, and kept for three rows. Neighbouring windows share the sums of their columns.
void harris(RANGE, long width, float k, IN(float) image, OUT(float) scores) {
    long stride = width + 4, padded = (width + 2 + 15) & -16;
    _Alignas(64) float gx[3][padded], gy[3][padded], xx[padded], xy[padded], yy[padded];
    memset(gx, 0, sizeof gx), memset(gy, 0, sizeof gy);
    for (long y = lo; y < hi + 2; y++) {
        const float *up = image + y * stride, *middle = up + stride, *down = middle + stride;
        long now = y % 3, last = (y + 2) % 3, first = (y + 1) % 3;
#pragma omp simd
        for (long x = 0; x < width + 2; x++) {
            float falling = down[x + 2] - up[x], rising = up[x + 2] - down[x];
            float a = falling + rising + 2 * (middle[x + 2] - middle[x]), b = falling - rising + 2 * (down[x + 1] - up[x + 1]);
            float c = gx[last][x], d = gy[last][x], e = gx[first][x], f = gy[first][x];
            gx[now][x] = a, gy[now][x] = b;
            xx[x] = a * a + c * c + e * e, xy[x] = a * b + c * d + e * f, yy[x] = b * b + d * d + f * f;
        }
        if (y < lo + 2) continue;
#pragma omp simd
        for (long x = 0; x < width; x++) {
            float a = xx[x] + xx[x + 1] + xx[x + 2], b = xy[x] + xy[x + 1] + xy[x + 2], c = yy[x] + yy[x + 1] + yy[x + 2];
            scores[(y - 2) * width + x] = a * c - b * b - k * (a + c) * (a + c);
        }
    }
}

static inline float from_bits(u32 bits) {
    float x;
    memcpy(&x, &bits, 4);
    return x;
}

// Two numbers are loaded as a word, and meet the query's even and odd halves, which are split once. dim is even.
void rerank(RANGE, long dim, IN(float) query, IN(u32) vectors, IN(int) candidates, OUT(float) scores) {
    enum { LANES = 16 };
    long pairs = dim / 2, whole = pairs & -LANES;
    _Alignas(64) float even[pairs], odd[pairs];
    for (long k = 0; k < pairs; k++) even[k] = query[2 * k], odd[k] = query[2 * k + 1];
    for (long i = lo; i < hi; i++) {
        const u32 *v = vectors + candidates[i] * pairs;
        _Alignas(64) float a[LANES] = {0}, b[LANES] = {0}, eight[8], four[4];
        for (long k = 0; k < whole; k += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) a[l] += even[k + l] * from_bits(v[k + l] << 16), b[l] += odd[k + l] * from_bits(v[k + l] & 0xFFFF0000);
#pragma omp simd
        for (int l = 0; l < LANES; l++) a[l] += b[l];
#pragma omp simd
        for (int l = 0; l < 8; l++) eight[l] = a[l] + a[l + 8];
#pragma omp simd
        for (int l = 0; l < 4; l++) four[l] = eight[l] + eight[l + 4];
        float sum = (four[0] + four[2]) + (four[1] + four[3]);
        for (long k = whole; k < pairs; k++) sum += even[k] * from_bits(v[k] << 16) + odd[k] * from_bits(v[k] & 0xFFFF0000);
        scores[i] = sum;
    }
}

#define ROTATE(x, n) (x << n | x >> (64 - n))
#define ROUND \
    v0 += v1, v1 = ROTATE(v1, 13) ^ v0, v0 = ROTATE(v0, 32), v2 += v3, v3 = ROTATE(v3, 16) ^ v2, \
    v0 += v3, v3 = ROTATE(v3, 21) ^ v0, v2 += v1, v1 = ROTATE(v1, 17) ^ v2, v2 = ROTATE(v2, 32)
#define ABSORB(word) v3 ^= word, ROUND, ROUND, v0 ^= word

void siphash(RANGE, IN(u64) secret, IN(u64) keys, OUT(u64) hashes) {
    u64 k0 = secret[0], k1 = secret[1];
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u64 v0 = k0 ^ 0x736f6d6570736575, v1 = k1 ^ 0x646f72616e646f6d, v2 = k0 ^ 0x6c7967656e657261, v3 = k1 ^ 0x7465646279746573;
        ABSORB(keys[2 * i]), ABSORB(keys[2 * i + 1]), ABSORB(16ull << 56);
        v2 ^= 0xff, ROUND, ROUND, ROUND, ROUND;
        hashes[i] = v0 ^ v1 ^ v2 ^ v3;
    }
}

// Above 15 if c is not a digit.
static inline u8 from_hex(u8 c) {
    u8 digit = c - '0', letter = (c | 32) - 'a', other = letter < 6 ? letter + 10 : 16;
    return digit < 10 ? digit : other;
}

// The digits of a strip are copied together, without the dashes, and converted in one flat loop. Errors are looked for afterwards.
void uuids(RANGE, IN(u8) text, OUT(u8) ids, OUT(u8) valid) {
    enum { STRIP = 64 };
    _Alignas(64) u8 digits[32 * STRIP], errors[16 * STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        for (long l = 0; l < count; l++) {
            const u8 *s = text + 36 * (first + l);
            u8 *d = digits + 32 * l;
            memcpy(d, s, 8), memcpy(d + 8, s + 9, 4), memcpy(d + 12, s + 14, 4), memcpy(d + 16, s + 19, 4), memcpy(d + 20, s + 24, 12);
        }
#pragma omp simd
        for (long k = 0; k < 16 * count; k++) {
            u8 high = from_hex(digits[2 * k]), low = from_hex(digits[2 * k + 1]);
            ids[16 * first + k] = high << 4 | low, errors[k] = (high | low) & 16;
        }
        for (long l = 0; l < count; l++) {
            const u8 *s = text + 36 * (first + l);
            u64 e[2];
            memcpy(e, errors + 16 * l, 16);
            int ok = !(e[0] | e[1]) && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-';
            valid[first + l] = ok;
            if (!ok) memset(ids + 16 * (first + l), 0, 16);
        }
    }
}

// Values are stored eight at a time, and the next word's overwrite any too many. The end of a block goes one at a time.
void simple8b(RANGE, IN(int) offsets, IN(u64) words, OUT(u64) values) {
    enum { BLOCK = 256 };
    static const int counts[16] = {240, 120, 60, 30, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1}, widths[16] = {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 60};
    _Alignas(64) u64 shifts[16][8], masks[16];
    for (int s = 0; s < 16; s++) {
        masks[s] = (1ull << widths[s]) - 1;
        for (int l = 0; l < 8; l++) shifts[s][l] = l * widths[s] & 63;
    }
    for (long i = lo; i < hi; i++) {
        u64 *to = values + i * BLOCK, *end = to + BLOCK;
        for (long w = offsets[i]; w < offsets[i + 1]; w++) {
            u64 word = words[w], s = word >> 60, mask = masks[s];
            long count = counts[s], width = widths[s];
            if (count + 7 <= end - to)
                for (long k = 0; k < count; k += 8, word >>= 8 * width & 63) {
#pragma omp simd
                    for (int l = 0; l < 8; l++) to[k + l] = word >> shifts[s][l] & mask;
                }
            else
                for (long k = 0; k < count; k++, word >>= width) to[k] = word & mask;
            to += count;
        }
    }
}

void fdtd(RANGE, long n, float courant, IN(float) ex, IN(float) ey, IN(float) ez, OUT(float) hx, OUT(float) hy, OUT(float) hz) {
    long row = n + 1, plane = row * row;
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            long first = z * plane + y * row;
#pragma omp simd
            for (long i = first; i < first + n; i++) {
                float a = ex[i], b = ey[i], c = ez[i];
                float curl_x = (ez[i + row] - c) - (ey[i + plane] - b), curl_y = (ex[i + plane] - a) - (ez[i + 1] - c);
                float curl_z = (ey[i + 1] - b) - (ex[i + row] - a);
                hx[i] -= courant * curl_x, hy[i] -= courant * curl_y, hz[i] -= courant * curl_z;
            }
        }
}

// The solvent is copied into an array for each axis. An atom's bins are all found first, and then counted.
// Pairs that are too far go to spare bins, of which there are many so that their counts do not wait for each other.
void rdf(RANGE, long solvents, long bins, float box, IN(Point) solute, IN(Point) solvent, OUT(double) counts) {
    enum { SPARE = 64 };
    _Alignas(64) float x[solvents], y[solvents], z[solvents];
    _Alignas(64) u32 found[solvents];
    long own[bins + SPARE];
    float inverse = 1 / box, scale = 2 * bins / box;
    int limit = bins, n = solvents;
    memset(own, 0, sizeof own);
    for (int j = 0; j < n; j++) x[j] = solvent[j].x, y[j] = solvent[j].y, z[j] = solvent[j].z;
    for (long i = lo; i < hi; i++) {
        float ax = solute[i].x, ay = solute[i].y, az = solute[i].z;
#pragma omp simd
        for (int j = 0; j < n; j++) {
            float dx = x[j] - ax, dy = y[j] - ay, dz = z[j] - az;
            dx -= box * rintf(dx * inverse), dy -= box * rintf(dy * inverse), dz -= box * rintf(dz * inverse);
            int bin = sqrtf(dx * dx + dy * dy + dz * dz) * scale;
            found[j] = bin < limit ? bin : limit + (j & (SPARE - 1));
        }
#pragma GCC unroll 4
        for (int j = 0; j < n; j++) own[found[j]]++;
    }
    for (long b = 0; b < bins; b++) counts[b] = own[b];
}

// Four neighbouring pixels share their loads of weights and inputs. The last four of a row may overlap those before. n is at least 4.
void depthwise(RANGE, long n, long channels, IN(float) weights, IN(float) bias, IN(float) in, OUT(float) out) {
    for (long y = lo; y < hi; y++)
        for (long next = 0; next < n; next += 4) {
            long x = MIN(next, n - 4);
            const float *from = in + (y * (n + 2) + x) * channels;
            float *to = out + (y * n + x) * channels;
#pragma omp simd
            for (long c = 0; c < channels; c++) {
                float s0 = bias[c], s1 = s0, s2 = s0, s3 = s0;
#pragma GCC unroll 3
                for (int dy = 0; dy < 3; dy++)
#pragma GCC unroll 3
                    for (int dx = 0; dx < 3; dx++) {
                        float w = weights[(dy * 3 + dx) * channels + c];
                        const float *p = from + dy * (n + 2) * channels + c;
                        s0 += w * p[dx * channels], s1 += w * p[(dx + 1) * channels], s2 += w * p[(dx + 2) * channels], s3 += w * p[(dx + 3) * channels];
                    }
                s0 = MAX(s0, 0), s1 = MAX(s1, 0), s2 = MAX(s2, 0), s3 = MAX(s3, 0);
                to[c] = MIN(s0, 6), to[channels + c] = MIN(s1, 6), to[2 * channels + c] = MIN(s2, 6), to[3 * channels + c] = MIN(s3, 6);
            }
        }
}

// Every condition is tested for every row, without branches.
void revenue(RANGE, int from, int until, IN(int) shipped, IN(double) discounts, IN(double) quantities, IN(double) prices, OUT(double) total) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long i = lo; i < hi; i++) {
        double discount = discounts[i], amount = prices[i] * discount;
        sum += (shipped[i] >= from) & (shipped[i] < until) & (discount >= 0.05) & (discount <= 0.07) & (quantities[i] < 24) ? amount : 0;
    }
    *total = sum;
}
