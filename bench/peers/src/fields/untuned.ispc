#include "../kernel.h"

// ISPC counts the bits of a vector one lane at a time, so the words are uniform.
export void tanimoto(RANGE, IN(i64) query, IN(i64) library, OUT(float) scores) {
    for (uniform i64 i = lo; i < hi; i++) {
        IN(i64) words = library + 32 * i;
        uniform int both = 0, either = 0;
#pragma unroll
        for (uniform int k = 0; k < 32; k++) both += popcnt(words[k] & query[k]), either += popcnt(words[k] | query[k]);
        scores[i] = (uniform float)both / max(either, (uniform int)1);
    }
}

static const uniform int rotations[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
static const uniform u64 round_constants[24] = {
    0x0000000000000001ull, 0x0000000000008082ull, 0x800000000000808Aull, 0x8000000080008000ull, 0x000000000000808Bull, 0x0000000080000001ull,
    0x8000000080008081ull, 0x8000000000008009ull, 0x000000000000008Aull, 0x0000000000000088ull, 0x0000000080008009ull, 0x000000008000000Aull,
    0x000000008000808Bull, 0x800000000000008Bull, 0x8000000000008089ull, 0x8000000000008003ull, 0x8000000000008002ull, 0x8000000000000080ull,
    0x000000000000800Aull, 0x800000008000000Aull, 0x8000000080008081ull, 0x8000000000008080ull, 0x0000000080000001ull, 0x8000000080008008ull,
};

static inline u64 rotate_left(u64 x, uniform int by) { return x << by | x >> (-by & 63); }

// Each lane has a message. A round is unrolled.
export void sha3(RANGE, IN(u64) messages, OUT(u64) digests) {
    foreach (m = lo ... hi) {
        u64 a[25];
#pragma unroll
        for (uniform int k = 0; k < 25; k++) a[k] = 0;
#pragma unroll
        for (uniform int k = 0; k < 8; k++) a[k] = messages[8 * m + k];
        a[8] = 6, a[16] = 1ull << 63;
        for (uniform int r = 0; r < 24; r++) {
            u64 parity[5], b[25];
#pragma unroll
            for (uniform int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
            for (uniform int k = 0; k < 25; k++) {
                uniform int x = k % 5, y = k / 5;
                b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(a[k] ^ (parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1)), rotations[k]);
            }
#pragma unroll
            for (uniform int k = 0; k < 25; k++) a[k] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
            a[0] ^= round_constants[r];
        }
#pragma unroll
        for (uniform int k = 0; k < 4; k++) digests[4 * m + k] = a[k];
    }
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// Each lane has a duration, which it loads a word at a time, past its end. A count has at most nine digits.
export void durations(RANGE, IN(int) offsets, IN(u8) text, OUT(i64) out) {
    const uniform int ZERO = 48, H = 104, M = 109, S = 115, HOUR = 3600000, MINUTE = 60000, SECOND = 1000;
    foreach (i = lo ... hi) {
        int at = offsets[i], end = offsets[i + 1];
        i64 total = 0;
        bool wrong = at == end;
        while (at < end) {
            int start = at, count = 0;
            u32 word = WORD_AT(text + at);
            while (and(at < end, (word & 255) - ZERO <= 9)) {
                count = count * 10 + (word & 15), at++, word >>= 8;
                if (word < 256) word = WORD_AT(text + at);
            }
            int c = word & 255;
            bool milli = and((word & 0xFFFF) == (S << 8 | M), at + 1 < end);
            int unit = milli ? 1 : c == H ? HOUR : c == M ? MINUTE : c == S ? SECOND : 0;
            wrong = or(wrong, or(unit == 0, or(at == start, at == end)));
            total += (i64)count * unit, at += milli ? 2 : 1;
        }
        out[i] = wrong ? -1ll : total * 1000000;
    }
}

// The exponent and mantissa are the leading bits of the sample as a float.
export void mulaw(RANGE, IN(i16) samples, OUT(u8) codes) {
    foreach (i = lo ... hi) {
        int sample = samples[i];
        float biased = min(abs(sample), (int)32635) + 132;
        codes[i] = ~((sample >> 8 & 128) | ((intbits(biased) >> 19) - 2144));
    }
}

static inline double flux(IN(double) q, int x, uniform int step, double speed) {
    double here = q[x], there = (q + step)[x];
    double rise = there - here, other = select(speed > 0, here - (q - step)[x], (q + 2 * step)[x] - there);
    double half = 0.5d * max(min(rise, other), min(max(rise, other), 0.0d));
    return speed * select(speed > 0, here + half, there - half);
}

#define WIDEST 4096

// Each face is computed once. A row's north faces are the next row's south faces.
export void muscl(RANGE, uniform int n, uniform double ratio, IN(double) u, IN(double) v, IN(double) q, OUT(double) next) {
    uniform int row = n + 4;
    uniform double west[WIDEST + 1], south[WIDEST];
    foreach (x = 0 ... n) south[x] = flux(q + (lo + 1) * row + 2, x, row, (v + (lo + 1) * row + 2)[x]);
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 start = (y + 2) * row + 2;
        foreach (x = 0 ... n + 1) west[x] = flux(q + start - 1, x, 1, (u + start - 1)[x]);
        foreach (x = 0 ... n) {
            double north = flux(q + start, x, row, (v + start)[x]);
            (next + y * n)[x] = (q + start)[x] - ratio * (west[x + 1] - west[x] + north - south[x]);
            south[x] = north;
        }
    }
}

// Each lane has a day.
export void bollinger(RANGE, uniform int window, uniform double deviations, IN(double) prices, OUT(double) lower, OUT(double) upper) {
    uniform double inverse = 1.0d / window;
    foreach (i = lo ... hi) {
        double mean = 0, squares = 0;
        for (uniform int k = 0; k < window; k++) mean += (prices + k)[i];
        mean *= inverse;
        for (uniform int k = 0; k < window; k++) {
            double away = (prices + k)[i] - mean;
            squares += away * away;
        }
        double width = deviations * sqrt(squares * inverse);
        lower[i] = mean - width, upper[i] = mean + width;
    }
}

static inline float<2> load_pair(IN(u64) pairs, int i) {
    u64 word = pairs[i];
    float<2> pair = {floatbits((u32)word), floatbits((u32)(word >> 32))};
    return pair;
}

static inline float<2> velocity_at(IN(u64) current, uniform int n, float<2> at) {
    float edge = n - 1;
    float x = clamp(at.x, 0.0f, edge), y = clamp(at.y, 0.0f, edge);
    int column = min((int)x, n - 2), row = min((int)y, n - 2);
    int i = row * n + column;
    float<2> south = load_pair(current, i), north = load_pair(current + n, i);
    south = south + (load_pair(current + 1, i) - south) * (x - column);
    north = north + (load_pair(current + n + 1, i) - north) * (x - column);
    return south + (north - south) * (y - row);
}

// Each lane has a particle. A pair is loaded and stored as one word.
export void tracers(RANGE, uniform int n, uniform float dt, IN(u64) current, IN(u64) before, OUT(u64) after) {
    foreach (i = lo ... hi) {
        float<2> at = load_pair(before, i);
        float<2> k1 = velocity_at(current, n, at);
        float<2> k2 = velocity_at(current, n, at + k1 * (dt / 2));
        float<2> k3 = velocity_at(current, n, at + k2 * (dt / 2));
        float<2> k4 = velocity_at(current, n, at + k3 * dt);
        at = at + (k1 + (k2 + k3) * 2.0f + k4) * (dt / 6);
        after[i] = (u64)intbits(at.x) | (u64)intbits(at.y) << 32;
    }
}

// Each lane has a ray, and meets every triangle without branches.
export void raycast(RANGE, uniform int count, uniform double reach, IN(double) mesh, IN(double) rays, OUT(int) hits, OUT(double) distances) {
    const uniform double epsilon = 0.000000001d;
    foreach (r = lo ... hi) {
        double x = rays[6 * r], y = rays[6 * r + 1], z = rays[6 * r + 2], dx = rays[6 * r + 3], dy = rays[6 * r + 4], dz = rays[6 * r + 5];
        double nearest = reach;
        int hit = -1;
        for (uniform int i = 0; i < count; i++) {
            IN(double) t = mesh + 9 * i;
            uniform double bx = t[3] - t[0], by = t[4] - t[1], bz = t[5] - t[2], cx = t[6] - t[0], cy = t[7] - t[1], cz = t[8] - t[2];
            double ox = x - t[0], oy = y - t[1], oz = z - t[2];
            double px = dy * cz - dz * cy, py = dz * cx - dx * cz, pz = dx * cy - dy * cx;
            double qx = oy * bz - oz * by, qy = oz * bx - ox * bz, qz = ox * by - oy * bx;
            double determinant = bx * px + by * py + bz * pz;
            double inverse = 1 / determinant;
            double u = (ox * px + oy * py + oz * pz) * inverse, v = (dx * qx + dy * qy + dz * qz) * inverse;
            double distance = (cx * qx + cy * qy + cz * qz) * inverse;
            bool inside = and(and(abs(determinant) >= epsilon, u + v <= 1), and(u >= 0, v >= 0));
            bool closer = and(inside, and(distance > epsilon, distance < nearest));
            nearest = select(closer, distance, nearest), hit = select(closer, (varying int)i, hit);
        }
        hits[r] = hit, distances[r] = nearest;
    }
}
