#include "../kernel.h"

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// Two neighbours come in one word: the upper pair begins its word, and the lower pair ends its own, so both stay inside the image.
// A pixel that falls outside reads the first corner.
export void warp(RANGE, uniform int width, uniform int height, IN(float) m, IN(u8) src, OUT(u8) dst) {
    uniform float right = width - 1, bottom = height - 1, du = m[0], dv = m[3];
    IN(u8) below = src + width - 2;
    for (uniform int y = lo; y < hi; y++) {
        uniform float u0 = m[1] * y + m[2], v0 = m[4] * y + m[5];
        OUT(u8) to = dst + y * width;
        foreach (x = 0 ... width) {
            float u = du * x + u0, v = dv * x + v0;
            bool inside = and(and(u >= 0, v >= 0), and(u < right, v < bottom));
            int column = (int)u, row = (int)v;
            int at = select(inside, row * width + column, 0);
            u32 first = WORD_AT(src + at), second = WORD_AT(below + at);
            float a = (int)(first & 255), b = (int)(first >> 8 & 255), c = (int)(second >> 16 & 255), d = (int)(second >> 24);
            float across = u - column;
            float upper = a + (b - a) * across, lower = c + (d - c) * across;
            to[x] = select(inside, (int)(upper + (lower - upper) * (v - row) + 0.5f), 0);
        }
    }
}

export void normalise(RANGE, uniform int dim, IN(float) vectors, OUT(float) units) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + (uniform i64)i * dim;
        OUT(float) to = units + (uniform i64)i * dim;
        float squares = 0;
        foreach (k = 0 ... dim) squares += v[k] * v[k];
        uniform float scale = 1 / max(sqrt(reduce_add(squares)), 1e-12f);
        foreach (k = 0 ... dim) to[k] = v[k] * scale;
    }
}

// Each lane loads four bytes as a word, and keeps both sums of its words' totals. They are corrected for their places at the end.
// In each run of words, the bytes are also summed by their place in the word, two to a number.
#define PAGE 4096
#define MODULUS 65521
export void adler32(RANGE, IN(u32) data, OUT(u32) checksums) {
    uniform int run = min(256, PAGE / 4 / programCount) * programCount; // 256 bytes sum to less than 2^16
    for (uniform int i = lo; i < hi; i++) {
        IN(u32) page = data + (uniform i64)i * (PAGE / 4);
        u32 a = 0, b = 0, late = 0;
        for (uniform int first = 0; first < PAGE / 4; first += run) {
            u32 evens = 0, odds = 0;
            for (uniform int k = first; k < first + run; k += programCount) {
                u32 word = page[k + programIndex];
                u32 even = word & 0xFF00FF, odd = word >> 8 & 0xFF00FF;
                u32 both = even + odd;
                evens += even, odds += odd;
                a += (both & 0xFFFF) + (both >> 16), b += a;
            }
            late += (odds & 0xFFFF) + 2 * (evens >> 16) + 3 * (odds >> 16);
        }
        uniform u32 first_sum = 1 + reduce_add(a), second_sum = PAGE + reduce_add(4 * programCount * b - 4 * programIndex * a - late);
        checksums[i] = second_sum % MODULUS << 16 | first_sum % MODULUS;
    }
}

// The lanes compare bytes, and their masks are the result. The numbers are those of " \ { } : , and of the four spaces.
#define BITS(condition) ((uniform u64)packmask(condition) & ~0ull >> (64 - programCount))
export void jsonmarks(RANGE, IN(u8) text, OUT(u64) found) {
    for (uniform i64 i = lo; i < hi; i++) {
        uniform u64 quotes = 0, backslashes = 0, operators = 0, spaces = 0;
#pragma unroll
        for (uniform int g = 0; g < 64; g += programCount) {
            u8 c = (text + 64 * i + g)[programIndex];
            u8 folded = c | (u8)32;
            quotes |= BITS(c == (u8)34) << g, backslashes |= BITS(c == (u8)92) << g;
            operators |= BITS(or(or(folded == (u8)123, folded == (u8)125), or(c == (u8)58, c == (u8)44))) << g;
            spaces |= BITS(or(or(c == (u8)32, c == (u8)9), or(c == (u8)10, c == (u8)13))) << g;
        }
        found[4 * i] = quotes, found[4 * i + 1] = backslashes, found[4 * i + 2] = operators, found[4 * i + 3] = spaces;
    }
}

// The sum of a word's 16 fields of two bits.
static inline u32 sum_fields(u32 w) {
    u32 nibbles = (w & 0x33333333) + (w >> 2 & 0x33333333);
    return ((nibbles + (nibbles >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

// Sixteen values share a word of controls, from which each lane finds its place. It gathers a word there, and masks it.
// A block whose last word could pass the end of the data is copied first.
static const uniform int BLOCK = 128; // as a macro, it would be too narrow for 4 * BLOCK on a target with 8-bit masks
#define WORDS ((programCount + 15) / 16)
export void streamvbyte(RANGE, IN(int) offsets, IN(u32) controls, IN(u8) data, OUT(u32) values) {
    uniform u8 spare[4 * BLOCK + 4];
    for (uniform int i = lo; i < hi; i++) {
        IN(u8) from = data + offsets[i];
        if (offsets[hi] - offsets[i + 1] < 3) {
            memcpy(spare, (void *uniform)from, offsets[i + 1] - offsets[i]);
            from = spare;
        }
        for (uniform int g = i * (BLOCK / 16); g < (i + 1) * (BLOCK / 16); g += WORDS) {
            int control = 0, start = 0;
            uniform int length = 0;
#pragma unroll
            for (uniform int w = 0; w < WORDS; w++) {
                uniform int word = controls[g + w];
                control = select(programIndex >= 16 * w, word, control), start = select(programIndex >= 16 * w, length, start);
                length += 16 + popcnt(word) + popcnt((uniform int)(word & 0xAAAAAAAA));
            }
            OUT(u32) to = values + 16 * (uniform i64)g;
#pragma unroll
            for (uniform int k = 0; k < 16; k += programCount) {
                int l = (k + programIndex) & 15;
                int at = start + l + sum_fields(control & ((1u << 2 * l) - 1));
                to[k + programIndex] = WORD_AT(from + at) & 0xFFFFFFFFu >> 8 * (~control >> 2 * l & 3);
            }
            from += length;
        }
    }
}

// The nine fine rows are summed first, with whole vectors, and then the neighbours along that sum, which shuffles pick.
export void coarsen(RANGE, uniform int n, IN(double) fine, OUT(double) coarse) {
    uniform int side = 2 * n + 1;
    OUT(double) sums = uniform new uniform double[side + 2 * programCount];
    foreach (x = side ... side + 2 * programCount) sums[x] = 0;
    for (uniform int z = lo; z < hi; z++)
        for (uniform int y = 0; y < n; y++) {
            IN(double) a = fine + (uniform i64)(2 * z * side + 2 * y) * side;
            IN(double) b = a + side * side;
            IN(double) c = b + side * side;
            foreach (x = 0 ... side) {
                double corners = (a[x] + a[x + 2 * side]) + (c[x] + c[x + 2 * side]), edges = (a[x + side] + c[x + side]) + (b[x] + b[x + 2 * side]);
                sums[x] = corners + 2 * edges + 4 * b[x + side];
            }
            OUT(double) to = coarse + (z * n + y) * n;
            for (uniform int x = 0; x < n; x += programCount) {
                IN(double) s = sums + 2 * x;
                IN(double) t = s + programCount;
                double p = s[programIndex] + s[programIndex + 2] + 2 * s[programIndex + 1];
                double q = t[programIndex] + t[programIndex + 2] + 2 * t[programIndex + 1];
                double value = shuffle(p, q, 2 * programIndex) * (1.0d / 64);
                if (x + programIndex < n) to[x + programIndex] = value;
            }
        }
    delete[] sums;
}

// The averages of four assets advance together; the last may repeat to fill them. The changes and the quotients run along each asset's days.
#define STRIP 4
export void rsi(RANGE, uniform int days, uniform int period, IN(double) closes, OUT(double) indexes) {
    uniform int steps = days - 1;
    uniform int padded = (steps + 7) & -8;
    OUT(double) fresh = uniform new uniform double[(2 + 2 * STRIP) * padded];
    OUT(double) kept = fresh + padded;
    OUT(double) gains = kept + padded;
    OUT(double) losses = gains + STRIP * padded;
    foreach (t = 0 ... steps) fresh[t] = 1.0d / min(t + 1, period), kept[t] = 1 - fresh[t];
    for (uniform int first = lo; first < hi; first += STRIP) {
        for (uniform int l = 0; l < STRIP; l++) {
            IN(double) prices = closes + (uniform i64)min(first + l, hi - 1) * days;
            foreach (t = 0 ... steps) {
                double change = (prices[t + 1] - prices[t]) * fresh[t];
                (gains + l * padded)[t] = max(change, 0.0d), (losses + l * padded)[t] = max(-change, 0.0d);
            }
        }
        uniform double gain[STRIP] = {0, 0, 0, 0}, loss[STRIP] = {0, 0, 0, 0};
        for (uniform int t = 0; t < steps; t++) {
            uniform double share = kept[t];
#pragma unroll
            for (uniform int l = 0; l < STRIP; l++) {
                (gains + l * padded)[t] = gain[l] = gain[l] * share + (gains + l * padded)[t];
                (losses + l * padded)[t] = loss[l] = loss[l] * share + (losses + l * padded)[t];
            }
        }
        for (uniform int l = 0; l < min(STRIP, hi - first); l++) {
            OUT(double) to = indexes + (uniform i64)(first + l) * steps;
            foreach (t = 0 ... steps) {
                double up = (gains + l * padded)[t];
                double total = up + (losses + l * padded)[t];
                to[t] = select(total == 0, 50.0d, 100 * up / total);
            }
        }
    }
    delete[] fresh;
}

static inline i8 twice(i8 b) { return (i8)(b + b) ^ select(b < (i8)0, (i8)0x1d, (i8)0); }

// Two gangs of both parities stay in registers while they meet every shard.
export void raid6(RANGE, uniform int shards, uniform int size, IN(i8) data, OUT(i8) parity_p, OUT(i8) parity_q) {
    IN(i8) last = data + (uniform i64)(shards - 1) * size;
    uniform int first = lo;
    for (; first + 2 * programCount <= hi; first += 2 * programCount) {
        IN(i8) from = last + first;
        i8 p0 = from[programIndex], p1 = from[programCount + programIndex];
        i8 q0 = p0, q1 = p1;
        for (uniform int s = 1; s < shards; s++) {
            from -= size;
            i8 b0 = from[programIndex], b1 = from[programCount + programIndex];
            p0 ^= b0, q0 = twice(q0) ^ b0, p1 ^= b1, q1 = twice(q1) ^ b1;
        }
        (parity_p + first)[programIndex] = p0, (parity_p + first)[programCount + programIndex] = p1;
        (parity_q + first)[programIndex] = q0, (parity_q + first)[programCount + programIndex] = q1;
    }
    foreach (i = first ... hi) {
        i8 p = last[i], q = last[i];
        for (uniform int s = shards - 2; s >= 0; s--) {
            i8 b = (data + (uniform i64)s * size)[i];
            p ^= b, q = twice(q) ^ b;
        }
        parity_p[i] = p, parity_q[i] = q;
    }
}
