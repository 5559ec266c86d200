#include "../kernel.h"

// Each gradient is computed once, and kept for three rows. Neighbouring windows share the sums of their columns.
export void harris(RANGE, uniform int width, uniform float k, IN(float) image, OUT(float) scores) {
    uniform int stride = width + 4, padded = (width + 2 + 15) & -16;
    OUT(float) rows = uniform new uniform float[9 * padded];
    OUT(float) xx = rows + 6 * padded;
    OUT(float) xy = rows + 7 * padded;
    OUT(float) yy = rows + 8 * padded;
    foreach (x = 0 ... 6 * padded) rows[x] = 0;
    for (uniform int y = lo; y < hi + 2; y++) {
        IN(float) up = image + y * stride;
        IN(float) middle = up + stride;
        IN(float) down = middle + stride;
        OUT(float) now = rows + y % 3 * 2 * padded;
        IN(float) last = rows + (y + 2) % 3 * 2 * padded;
        IN(float) first = rows + (y + 1) % 3 * 2 * padded;
        foreach (x = 0 ... width + 2) {
            float falling = down[x + 2] - up[x], rising = up[x + 2] - down[x];
            float a = falling + rising + 2 * (middle[x + 2] - middle[x]), b = falling - rising + 2 * (down[x + 1] - up[x + 1]);
            float c = last[x], d = last[padded + x], e = first[x], f = first[padded + x];
            now[x] = a, now[padded + x] = b;
            xx[x] = a * a + c * c + e * e, xy[x] = a * b + c * d + e * f, yy[x] = b * b + d * d + f * f;
        }
        if (y < lo + 2) continue;
        OUT(float) to = scores + (y - 2) * width;
        foreach (x = 0 ... width) {
            float a = xx[x] + xx[x + 1] + xx[x + 2], b = xy[x] + xy[x + 1] + xy[x + 2], c = yy[x] + yy[x + 1] + yy[x + 2];
            to[x] = a * c - b * b - k * (a + c) * (a + c);
        }
    }
    delete[] rows;
}

// Two numbers are loaded as a word, and meet the query's even and odd halves, which are split once. dim is even.
export void rerank(RANGE, uniform int dim, IN(float) query, IN(u32) vectors, IN(int) candidates, OUT(float) scores) {
    uniform int pairs = dim / 2;
    OUT(float) even = uniform new uniform float[dim];
    OUT(float) odd = even + pairs;
    foreach (k = 0 ... pairs) even[k] = query[2 * k], odd[k] = query[2 * k + 1];
    for (uniform int i = lo; i < hi; i++) {
        IN(u32) v = vectors + (uniform i64)candidates[i] * pairs;
        float a = 0, b = 0;
        foreach (k = 0 ... pairs) a += even[k] * floatbits(v[k] << 16), b += odd[k] * floatbits(v[k] & 0xFFFF0000);
        scores[i] = reduce_add(a + b);
    }
    delete[] even;
}

#define ROTATE(x, n) (x << n | x >> (64 - n))
#define ROUND \
    v0 += v1, v1 = ROTATE(v1, 13) ^ v0, v0 = ROTATE(v0, 32), v2 += v3, v3 = ROTATE(v3, 16) ^ v2, \
    v0 += v3, v3 = ROTATE(v3, 21) ^ v0, v2 += v1, v1 = ROTATE(v1, 17) ^ v2, v2 = ROTATE(v2, 32)
#define ABSORB(word) v3 ^= word, ROUND, ROUND, v0 ^= word
static inline u64 sip(uniform u64 k0, uniform u64 k1, u64 first, u64 second) {
    u64 v0 = k0 ^ 0x736f6d6570736575ull, v1 = k1 ^ 0x646f72616e646f6dull, v2 = k0 ^ 0x6c7967656e657261ull, v3 = k1 ^ 0x7465646279746573ull;
    ABSORB(first), ABSORB(second), ABSORB(16ull << 56);
    v2 ^= 0xff, ROUND, ROUND, ROUND, ROUND;
    return v0 ^ v1 ^ v2 ^ v3;
}

// A whole gang's keys are loaded together.
export void siphash(RANGE, IN(u64) secret, IN(u64) keys, OUT(u64) hashes) {
    uniform u64 k0 = secret[0], k1 = secret[1];
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        i64 p = keys[2 * first + programIndex], q = keys[2 * first + programCount + programIndex];
        hashes[first + programIndex] = sip(k0, k1, shuffle(p, q, 2 * programIndex), shuffle(p, q, 2 * programIndex + 1));
    }
    foreach (i = first ... hi) hashes[i] = sip(k0, k1, keys[2 * i], keys[2 * i + 1]);
}

// Above 15 if c is not a digit.
static inline u8 from_hex(u8 c) {
    u8 digit = c - (u8)48, letter = (c | (u8)32) - (u8)97;
    return (u8)select(digit < (u8)10, (i8)digit, select(letter < (u8)6, (i8)(letter + (u8)10), (i8)16));
}

// The digits of a strip are copied together, without the dashes, and converted in one flat loop. Errors are looked for afterwards.
static const uniform int STRIP = 64;
#define DASH 45
#define COPY(type, to, from) *((OUT(type))(d + to)) = *((IN(type))(s + from))
export void uuids(RANGE, IN(u8) text, OUT(u8) ids, OUT(u8) valid) {
    uniform u16 digits[16 * STRIP];
    uniform u64 errors[2 * STRIP];
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform int count = min(STRIP, hi - first);
        IN(u8) strip = text + 36 * (uniform i64)first;
        OUT(u8) to = ids + 16 * (uniform i64)first;
        for (uniform int l = 0; l < count; l++) {
            IN(u8) s = strip + 36 * l;
            OUT(u8) d = (OUT(u8)) &digits[16 * l];
            COPY(u64, 0, 0), COPY(u32, 8, 9), COPY(u32, 12, 14), COPY(u32, 16, 19), COPY(u32, 20, 24), COPY(u64, 24, 28);
        }
        foreach (k = 0 ... 16 * count) {
            u8 high = from_hex((u8)digits[k]), low = from_hex((u8)(digits[k] >> 8));
            to[k] = high << 4 | low, ((OUT(u8)) &errors[0])[k] = (high | low) & (u8)16;
        }
        for (uniform int l = 0; l < count; l++) {
            IN(u8) s = strip + 36 * l;
            uniform bool ok = (errors[2 * l] | errors[2 * l + 1]) == 0 && s[8] == DASH && s[13] == DASH && s[18] == DASH && s[23] == DASH;
            valid[first + l] = ok ? 1 : 0;
            if (!ok) ((OUT(u64))to)[2 * l] = 0, ((OUT(u64))to)[2 * l + 1] = 0;
        }
    }
}

// A gang of values is stored at a time, and the next word's overwrite any too many. At the end of a block, the stores are masked.
#define BLOCK 256
static const uniform int counts[16] = {240, 120, 60, 30, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1};
static const uniform int widths[16] = {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 60};
export void simple8b(RANGE, IN(int) offsets, IN(u64) words, OUT(u64) values) {
    u64 shifts[16];
    uniform u64 masks[16];
    for (uniform int s = 0; s < 16; s++) shifts[s] = programIndex * widths[s] & 63, masks[s] = (1ull << widths[s]) - 1;
    for (uniform int i = lo; i < hi; i++) {
        OUT(u64) to = values + (uniform i64)i * BLOCK;
        uniform int room = BLOCK, end = offsets[i + 1];
        for (uniform int w = offsets[i]; w < end; w++) {
            uniform u64 word = words[w];
            uniform int s = word >> 60;
            uniform u64 mask = masks[s];
            uniform int count = counts[s], step = programCount * widths[s] & 63;
            u64 shift = shifts[s];
            if (count + programCount - 1 <= room) {
#pragma nounroll
                for (uniform int k = 0; k < count; k += programCount, word >>= step) to[k + programIndex] = word >> shift & mask;
            } else {
                for (uniform int k = 0; k < count; k += programCount, word >>= step)
                    if (k + programIndex < count) to[k + programIndex] = word >> shift & mask;
            }
            to += count, room -= count;
        }
    }
}

export void fdtd(RANGE, uniform int n, uniform float courant, IN(float) ex, IN(float) ey, IN(float) ez, OUT(float) hx, OUT(float) hy, OUT(float) hz) {
    uniform int row = n + 1, plane = (n + 1) * (n + 1);
    for (uniform int z = lo; z < hi; z++)
        for (uniform int y = 0; y < n; y++) {
            uniform int first = z * plane + y * row;
            foreach (i = first ... first + n) {
                float a = ex[i], b = ey[i], c = ez[i];
                float curl_x = (ez[i + row] - c) - (ey[i + plane] - b), curl_y = (ex[i + plane] - a) - (ez[i + 1] - c);
                float curl_z = (ey[i + 1] - b) - (ex[i + row] - a);
                float next_x = hx[i] - courant * curl_x, next_y = hy[i] - courant * curl_y, next_z = hz[i] - courant * curl_z;
                hx[i] = next_x, hy[i] = next_y, hz[i] = next_z;
            }
        }
}

// The solvent is copied into an array for each axis. The bins of an atom's near pairs are packed together first, and then counted.
export void rdf(RANGE, uniform int solvents, uniform int bins, uniform float box, IN(float) solute, IN(float) solvent, OUT(double) totals) {
    uniform int padded = (solvents + 15) & -16;
    OUT(float) x = uniform new uniform float[3 * padded];
    OUT(float) y = x + padded;
    OUT(float) z = y + padded;
    OUT(int) found = uniform new uniform int[solvents + programCount];
    OUT(i64) own = uniform new uniform i64[bins];
    uniform float inverse = 1 / box, scale = 2 * bins / box;
    foreach (b = 0 ... bins) own[b] = 0;
    foreach (j = 0 ... solvents) x[j] = solvent[3 * j], y[j] = solvent[3 * j + 1], z[j] = solvent[3 * j + 2];
    for (uniform int i = lo; i < hi; i++) {
        uniform float ax = solute[3 * i], ay = solute[3 * i + 1], az = solute[3 * i + 2];
        uniform int near = 0;
        foreach (j = 0 ... solvents) {
            float dx = x[j] - ax, dy = y[j] - ay, dz = z[j] - az;
            dx -= box * round(dx * inverse), dy -= box * round(dy * inverse), dz -= box * round(dz * inverse);
            int bin = (int)(sqrt(dx * dx + dy * dy + dz * dz) * scale);
            if (bin < bins) near += packed_store_active(found + near, bin);
        }
#pragma unroll 4
        for (uniform int j = 0; j < near; j++) own[found[j]]++;
    }
    foreach (b = 0 ... bins) totals[b] = own[b];
    delete[] x;
    delete[] found;
    delete[] own;
}

// Four neighbouring pixels share their loads of weights and inputs. The last four of a row may overlap those before. n is at least 4.
export void depthwise(RANGE, uniform int n, uniform int channels, IN(float) weights, IN(float) bias, IN(float) src, OUT(float) out) {
    for (uniform int y = lo; y < hi; y++)
        for (uniform int next = 0; next < n; next += 4) {
            uniform int x = min(next, n - 4);
            IN(float) from = src + (y * (n + 2) + x) * channels;
            OUT(float) to = out + (y * n + x) * channels;
            foreach (c = 0 ... channels) {
                float sums[4] = {bias[c], bias[c], bias[c], bias[c]};
#pragma unroll
                for (uniform int dy = 0; dy < 3; dy++)
#pragma unroll
                    for (uniform int dx = 0; dx < 3; dx++) {
                        float w = (weights + (dy * 3 + dx) * channels)[c];
#pragma unroll
                        for (uniform int p = 0; p < 4; p++) sums[p] += w * (from + (dy * (n + 2) + dx + p) * channels)[c];
                    }
#pragma unroll
                for (uniform int p = 0; p < 4; p++) (to + p * channels)[c] = clamp(sums[p], 0.0f, 6.0f);
            }
        }
}

// Every condition is tested for every row, without branches.
export void revenue(RANGE, uniform int from, uniform int until, IN(int) shipped, IN(double) discounts, IN(double) quantities, IN(double) prices,
                    OUT(double) total) {
    double sum = 0;
    foreach (i = lo ... hi) {
        double discount = discounts[i];
        bool chosen = and(and(shipped[i] >= from, shipped[i] < until), and(and(discount >= 0.05d, discount <= 0.07d), quantities[i] < 24));
        sum = select(chosen, sum + prices[i] * discount, sum);
    }
    *total = reduce_add(sum);
}
