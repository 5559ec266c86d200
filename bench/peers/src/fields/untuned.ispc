// Built with --math-lib=svml.
#include "../kernel.h"

// Pixels are loaded as words. Two neighbouring windows share the sums of a column of words.
#define COLUMNS 256
export void ssim(RANGE, uniform int width, IN(u32) first, IN(u32) second, OUT(float) out) {
    const uniform float c1 = 6.5025f * 4096, c2 = 58.5225f * 4096;
    uniform int words = width / 4;
    uniform int sum_a[COLUMNS], sum_b[COLUMNS], squares[COLUMNS], products[COLUMNS];
    for (uniform int y = lo; y < hi; y++)
        for (uniform int left = 0; left < words - 1; left += COLUMNS - 1) {
            uniform int count = min(COLUMNS, words - left);
            foreach (x = 0 ... count) {
                u32 sa = 0, sb = 0, square = 0, product = 0;
                for (uniform int r = 0; r < 8; r++) {
                    uniform int start = (4 * y + r) * words + left;
                    u32 p = first[start + x], q = second[start + x];
                    sa += (p & 0xFF00FF) + (p >> 8 & 0xFF00FF), sb += (q & 0xFF00FF) + (q >> 8 & 0xFF00FF);
#pragma unroll
                    for (uniform int s = 0; s < 32; s += 8) {
                        u32 a = p >> s & 255, b = q >> s & 255;
                        square += a * a + b * b, product += a * b;
                    }
                }
                sum_a[x] = (sa & 0xFFFF) + (sa >> 16), sum_b[x] = (sb & 0xFFFF) + (sb >> 16), squares[x] = square, products[x] = product;
            }
            foreach (x = 0 ... count - 1) {
                int a = sum_a[x] + sum_a[x + 1], b = sum_b[x] + sum_b[x + 1];
                int means = a * a + b * b;
                int variances = 64 * (squares[x] + squares[x + 1]) - means, covariance = 64 * (products[x] + products[x + 1]) - a * b;
                out[y * (words - 1) + left + x] = (2 * a * b + c1) * (2 * covariance + c2) / ((means + c1) * (variances + c2));
            }
        }
}

// A candidate's counts are loaded as one word.
export void bm25(RANGE, uniform float mean_length, IN(float) idf, IN(u64) counts, IN(int) lengths, OUT(float) scores) {
    uniform float slope = 1.2f * 0.75f / mean_length;
    foreach (i = lo ... hi) {
        float norm = 1.2f * 0.25f + slope * lengths[i], score = 0;
        u32 low = counts[i], high = counts[i] >> 32;
#pragma unroll
        for (uniform int t = 0; t < 8; t++) {
            float tf = (int)((t < 4 ? low : high) >> (t & 3) * 8 & 255);
            score += idf[t] * tf / (tf + norm);
        }
        scores[i] = 2.2f * score;
    }
}

// A gang advances until all of its keys have left the buckets, which stay in doubles.
export void jumphash(RANGE, uniform int buckets, IN(u64) keys, OUT(int) out) {
    uniform double limit = buckets;
    foreach (i = lo ... hi) {
        u64 key = keys[i];
        double bucket = 0, next = 0;
        while (any(next < limit)) {
            bucket = select(next < limit, next, bucket);
            key = key * 2862933555777941757ull + 1;
            next = floor((next + 1) * (2147483648.0d / ((double)(int)(key >> 33) + 1)));
        }
        out[i] = (int)bucket;
    }
}

// The lanes compare bytes, and only commas and quotes are visited. A load may pass the end of the text, which the harness pads.
export void csv(RANGE, uniform int columns, IN(int) offsets, IN(u8) text, OUT(int) ends, OUT(int) counts) {
    for (uniform int i = lo; i < hi; i++) {
        IN(u8) record = text + offsets[i];
        OUT(int) row = ends + i * columns;
        uniform int length = offsets[i + 1] - offsets[i], field = 0, quoted = 0;
        for (uniform int first = 0; first < length; first += 64) {
            uniform u64 marks = 0;
#pragma unroll
            for (uniform int g = 0; g < 64; g += programCount) {
                u8 c = (record + first + g)[programIndex];
                marks |= ((uniform u64)packmask(or(c == (u8)44, c == (u8)34)) & ~0ull >> (64 - programCount)) << g;
            }
            for (marks &= ~0ull >> max(first + 64 - length, 0); marks != 0; marks &= marks - 1) {
                uniform int at = first + count_trailing_zeros(marks);
                uniform int quote = record[at] == 34 ? 1 : 0;
                if (field < columns) row[field] = at;
                quoted ^= quote, field += 1 - (quoted | quote);
            }
        }
        if (field < columns) row[field] = length;
        counts[i] = field + 1;
    }
}

// A block's rows are loaded as words. The inverse of the span gives exact quotients of such small numbers.
export void bc4(RANGE, uniform int width, IN(u32) plane, OUT(u64) blocks) {
    uniform int side = width / 4;
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... side) {
            int pixels[16], least = 255, greatest = 0;
#pragma unroll
            for (uniform int i = 0; i < 16; i++) {
                pixels[i] = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255;
                least = min(least, pixels[i]), greatest = max(greatest, pixels[i]);
            }
            int span = max(greatest - least, 1);
            float inverse = 1.0f / span;
            float scale = 7 * inverse, start = ((span >> 1) - 7 * least + 0.5f) * inverse;
            u32 halves[2] = {0, 0};
#pragma unroll
            for (uniform int i = 0; i < 16; i++) halves[i / 8] |= (0x02345671 >> 4 * (int)(pixels[i] * scale + start) & 7) << i % 8 * 3;
            blocks[y * side + x] = (u64)(u32)(greatest | least << 8) | (u64)halves[0] << 16 | (u64)halves[1] << 40;
        }
}

static inline double square(double x) { return x * x; }

// Each face is computed once, for both of its cells.
#define FACES 512
export void weno(RANGE, uniform double courant, IN(double) u, OUT(double) next) {
    uniform double faces[FACES];
    for (uniform int first = lo; first < hi; first += FACES - 1) {
        uniform int count = min(FACES - 1, hi - first);
        IN(double) v = u + first;
        foreach (l = 0 ... count + 1) {
            double a = v[l], b = v[l + 1], c = v[l + 2], d = v[l + 3], e = v[l + 4];
            double w0 = 0.1d / square(1d-6 + 13.0d / 12 * square(a - 2 * b + c) + 0.25d * square(a - 4 * b + 3 * c));
            double w1 = 0.6d / square(1d-6 + 13.0d / 12 * square(b - 2 * c + d) + 0.25d * square(b - d));
            double w2 = 0.3d / square(1d-6 + 13.0d / 12 * square(c - 2 * d + e) + 0.25d * square(3 * c - 4 * d + e));
            faces[l] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
        }
        foreach (l = 0 ... count) next[first + l] = v[l + 3] - courant * (faces[l + 1] - faces[l]);
    }
}

struct Contract {
    double forward, strike, years;
};

// Invariant factors are computed once, and the power comes from the two logarithms.
export void sabr(RANGE, uniform double alpha, uniform double beta, uniform double rho, uniform double nu, IN(Contract) contracts, OUT(double) volatilities) {
    uniform double ratio = nu / alpha, inverse = 1 / (1 - rho);
    uniform double d2 = (1 - beta) * (1 - beta) / 24, d1 = rho * beta * nu / 4, d0 = (2 - 3 * rho * rho) * nu * nu / 24;
    foreach (i = lo ... hi) {
        Contract c = contracts[i];
        double f = log(c.forward), k = log(c.strike);
        double level = exp((1 - beta) / 2 * (f + k));
        double z = ratio * level * (f - k), skew = square((1 - beta) * (f - k)), base = alpha / level;
        double x = log((sqrt(1 - 2 * rho * z + z * z) + z - rho) * inverse), drift = (d2 * base + d1) * base + d0;
        double above = abs(z) > 1d-6 ? z : 1.0d, below = abs(z) > 1d-6 ? x : 1.0d;
        volatilities[i] = base * above * (1 + drift * c.years) / (below * (1 + skew * (1.0d / 24 + skew * (1.0d / 1920))));
    }
}

// A gang's chains are loaded together. It may pass the last chain, which the harness pads.
#define BOND(from, to, axis) (atoms[3 * to + axis] - atoms[3 * from + axis])
export void dihedrals(RANGE, IN(double) atoms, OUT(int) chains, OUT(double) angles) {
    foreach (i = lo ... hi) {
        int p, q, r, s;
        aos_to_soa4(chains + 4 * extract(i, 0), &p, &q, &r, &s);
        double ax = BOND(p, q, 0), ay = BOND(p, q, 1), az = BOND(p, q, 2), bx = BOND(q, r, 0), by = BOND(q, r, 1), bz = BOND(q, r, 2);
        double cx = BOND(r, s, 0), cy = BOND(r, s, 1), cz = BOND(r, s, 2);
        double nx = by * cz - bz * cy, ny = bz * cx - bx * cz, nz = bx * cy - by * cx;
        angles[i] = atan2(sqrt(bx * bx + by * by + bz * bz) * (ax * nx + ay * ny + az * nz),
                          (ay * bz - az * by) * nx + (az * bx - ax * bz) * ny + (ax * by - ay * bx) * nz);
    }
}

static inline float sigmoid(float x) { return 1 / (1 + exp(-x)); }

// ISPC has no tanh, which is 2 sigmoid(2x) - 1.
export void lstm(RANGE, uniform int units, IN(float) gates, IN(float) cells, OUT(float) next_cells, OUT(float) hidden) {
    for (uniform int y = lo; y < hi; y++) {
        IN(float) row = gates + y * 4 * units;
        foreach (x = 0 ... units) {
            float cell = sigmoid(row[units + x]) * cells[y * units + x] + sigmoid(row[x]) * (2 * sigmoid(2 * row[2 * units + x]) - 1);
            float output = sigmoid(row[3 * units + x]) * (2 * sigmoid(2 * cell) - 1);
            next_cells[y * units + x] = cell, hidden[y * units + x] = output;
        }
    }
}

#define FADE(t) (t * t * t * (t * (t * 6 - 15) + 10))
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float slope(int hash, float x, float y) { return select((hash & 1) != 0, -x, x) + select((hash & 2) != 0, -y, y); }

// Each octave runs along a whole row, whose cells' four hashes are first joined, so that one gather brings them.
export void perlin(RANGE, uniform int width, uniform int octaves, uniform float frequency, IN(u8) table, OUT(float) heights) {
    uniform int corners[256];
    for (uniform int j = lo; j < hi; j++) {
        OUT(float) out = heights + j * width;
        uniform float scale = frequency, amplitude = 1;
        foreach (i = 0 ... width) out[i] = 0;
        for (uniform int o = 0; o < octaves; o++, scale *= 2, amplitude /= 2) {
            uniform float top = floor(j * scale);
            uniform float y = j * scale - top;
            IN(u8) row = table + ((uniform int)top & 255);
            for (uniform int c = 0; c <= min((uniform int)(width * scale), 255); c++)
                corners[c] = *((IN(u16))(row + table[c])) | (uniform u32)*((IN(u16))(row + table[c + 1])) << 16;
            foreach (i = 0 ... width) {
                int left = i * scale;
                int h = corners[left & 255];
                float x = i * scale - left;
                float upper = lerp(slope(h, x, y), slope(h >> 16, x - 1, y), FADE(x));
                float lower = lerp(slope(h >> 8, x, y - 1), slope(h >> 24, x - 1, y - 1), FADE(x));
                out[i] += amplitude * lerp(upper, lower, FADE(y));
            }
        }
    }
}
