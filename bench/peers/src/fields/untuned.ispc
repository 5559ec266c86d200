#include "../kernel.h"

// The pixels between four centres share four tables, which are interleaved so that one word holds a level of each.
export void clahe(RANGE, uniform int width, uniform int height, uniform int tile, IN(u8) tables, IN(u8) in_pixels, OUT(u8) out) {
    uniform int across = width / tile, down = height / tile;
    uniform float step = 1.0f / tile;
    for (uniform int ty = -1; ty < down; ty++) {
        uniform int top = ty * tile + tile / 2;
        uniform int first = max(top, lo), last = min(top + tile, hi);
        for (uniform int tx = -1; tx < across && first < last; tx++) {
            IN(u8) above = tables + 256 * across * max(ty, (uniform int)0);
            IN(u8) below = tables + 256 * across * min(ty + 1, down - 1);
            uniform int west = 256 * max(tx, (uniform int)0), east = 256 * min(tx + 1, across - 1), left = tx * tile + tile / 2;
            uniform u32 corners[256];
            foreach (k = 0 ... 256) corners[k] = (u32)above[west + k] | (u32)above[east + k] << 8 | (u32)below[west + k] << 16 | (u32)below[east + k] << 24;
            for (uniform int y = first; y < last; y++) {
                uniform float fy = (y - top + 0.5f) * step;
                foreach (x = max(left, (uniform int)0) ... min(left + tile, width)) {
                    u32 four = corners[(int)(in_pixels + y * width)[x]];
                    int a = four & 255, b = four >> 8 & 255, c = four >> 16 & 255, d = four >> 24;
                    float fx = (x - left + 0.5f) * step;
                    float upper = a + fx * (b - a), lower = c + fx * (d - c);
                    (out + y * width)[x] = (int)(upper + fy * (lower - upper) + 0.5f);
                }
            }
        }
    }
}

#define LENGTH 32

// Each lane has a series. One row of costs is updated in place.
export void dtw(RANGE, IN(float) query, IN(float) series, OUT(float) distances) {
    uniform float infinity = floatbits(0x7F800000u);
    foreach (s = lo ... hi) {
        float points[LENGTH], costs[LENGTH];
        for (uniform int j = 0; j < LENGTH; j++) points[j] = series[s * LENGTH + j], costs[j] = infinity;
        for (uniform int i = 0; i < LENGTH; i++) {
            float left = infinity, diagonal = i == 0 ? 0.0f : infinity;
            for (uniform int j = 0; j < LENGTH; j++) {
                float d = query[i] - points[j], up = costs[j];
                left = d * d + min(min(diagonal, up), left);
                costs[j] = left, diagonal = up;
            }
        }
        distances[s] = sqrt(costs[LENGTH - 1]);
    }
}

// Each lane has a key.
export void rendezvous(RANGE, uniform int count, IN(u64) servers, IN(u64) keys, OUT(int) owners) {
    foreach (k = lo ... hi) {
        u64 key = keys[k], highest = 0;
        int owner = 0;
        for (uniform int i = 0; i < count; i++) {
            u64 x = key ^ servers[i];
            x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull, x = (x ^ x >> 27) * 0x94D049BB133111EBull, x ^= x >> 31;
            owner = select(x > highest, (varying int)i, owner), highest = max(x, highest);
        }
        owners[k] = owner;
    }
}

// Appends up to four characters of a word. The remainder is taken once for two, which 32 bits can hold.
static inline void append(u32 word, int count, u32 &number, bool &wrong) {
#pragma unroll
    for (uniform int k = 0; k < 4; k++) {
        u32 c = word >> 8 * k & 255;
        u32 digit = c - 48, letter = c - 65;
        wrong = or(wrong, and(k < count, and(digit > 9, letter > 25)));
        number = select(k < count, select(digit <= 9, (int)(number * 10 + digit), (int)(number * 100 + letter + 10)), (int)number);
        if (k & 1) number %= 97;
    }
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// Each lane has an account, which it loads a word at a time, past its end.
export void iban(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    foreach (i = lo ... hi) {
        int start = offsets[i], end = offsets[i + 1];
        bool wrong = or(end - start < 15, end - start > 34);
        u32 number = 0;
        for (int at = start + 4; at < end; at += 4) append(WORD_AT(text + at), end - at, number, wrong);
        append(WORD_AT(text + start), 4, number, wrong);
        valid[i] = select(and(!wrong, number == 1), (int)1, (int)0);
    }
}

// Half of the ninth bit is added to the brightest channel's bits, so that rounding carries into its exponent.
static inline u32 share_exponent(float r, float g, float b) {
    r = clamp(r, 0.0f, 65408.0f), g = clamp(g, 0.0f, 65408.0f), b = clamp(b, 0.0f, 65408.0f);
    u32 exponent = (intbits(max(max(r, g), max(b, 1.0f / 65536))) + 0x4000) >> 23;
    float scale = floatbits((262 - exponent) << 23);
    return (int)(r * scale + 0.5f) | (int)(g * scale + 0.5f) << 9 | (int)(b * scale + 0.5f) << 18 | (exponent - 111) << 27;
}

export void rgb9e5(RANGE, uniform float colours[], OUT(u32) packed) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float r, g, b;
        aos_to_soa3(colours + 3 * first, &r, &g, &b);
        (packed + first)[programIndex] = share_exponent(r, g, b);
    }
    foreach (i = first ... hi) packed[i] = share_exponent(colours[3 * i], colours[3 * i + 1], colours[3 * i + 2]);
}

#define RISE(f, step) ((f + start + step)[x] - (f + start - step)[x])

// The spacing is taken out of the root.
export void smagorinsky(RANGE, uniform int n, uniform double h, IN(double) u, IN(double) v, IN(double) w, OUT(double) viscosity) {
    uniform i64 row = n + 2, plane = (n + 2) * (n + 2);
    uniform double scale = 0.17d * 0.17d * h / 2;
    for (uniform i64 z = lo; z < hi; z++)
        for (uniform i64 y = 0; y < n; y++) {
            uniform i64 start = (z + 1) * plane + (y + 1) * row + 1;
            foreach (x = 0 ... n) {
                double xx = RISE(u, 1), yy = RISE(v, row), zz = RISE(w, plane);
                double xy = RISE(u, row) + RISE(v, 1), xz = RISE(u, plane) + RISE(w, 1), yz = RISE(v, plane) + RISE(w, row);
                (viscosity + (z * n + y) * n)[x] = scale * sqrt(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
            }
        }
}

// Each lane has a molecule, and the gang steps until all of it has converged.
export void shake(RANGE, uniform double tolerance, IN(double) before, IN(double) moved, OUT(double) after) {
    const uniform double mobilities[3] = {1 / 15.999d, 1 / 1.008d, 1 / 1.008d}, squares[3] = {0.1d * 0.1d, 0.1633d * 0.1633d, 0.1d * 0.1d};
    foreach (m = lo ... hi) {
        double<3> old[3], atoms[3];
#pragma unroll
        for (uniform int k = 0; k < 9; k++) old[k / 3][k % 3] = before[9 * m + k], atoms[k / 3][k % 3] = moved[9 * m + k];
        bool unsettled = true;
        for (uniform int step = 0; step < 100 && any(unsettled); step++) {
            unsettled = false;
#pragma unroll
            for (uniform int i = 0; i < 3; i++) {
                uniform int j = (i + 1) % 3;
                double<3> bond = atoms[i] - atoms[j], along = old[i] - old[j];
                double miss = squares[i] - (bond.x * bond.x + bond.y * bond.y + bond.z * bond.z);
                bool off = abs(miss) > tolerance * squares[i];
                double push = select(off, miss, 0.0d) / (2 * (mobilities[i] + mobilities[j]) * (bond.x * along.x + bond.y * along.y + bond.z * along.z));
                atoms[i] = atoms[i] + along * (push * mobilities[i]), atoms[j] = atoms[j] - along * (push * mobilities[j]);
                unsettled = or(unsettled, off);
            }
        }
#pragma unroll
        for (uniform int k = 0; k < 9; k++) after[9 * m + k] = atoms[k / 3][k % 3];
    }
}

// The product's high half is rounded and shifted in 32 bits, which is exact for a shift of at least 2.
export void requantise(RANGE, uniform int channels, uniform int zero_point, IN(int) biases, IN(int) multipliers, IN(int) shifts, IN(int) sums, OUT(i8) out) {
    for (uniform i64 y = lo; y < hi; y++)
        foreach (c = 0 ... channels) {
            int high = (i64)((sums + y * channels)[c] + biases[c]) * (i64)multipliers[c] >> 32;
            int level = (((high >> (shifts[c] - 2)) + 1) >> 1) + zero_point;
            (out + y * channels)[c] = clamp(level, -(int)128, (int)127);
        }
}
