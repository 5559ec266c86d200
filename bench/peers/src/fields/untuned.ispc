#include "../kernel.h"

static inline void shade(u32 pixel, float &hue, float &saturation, float &brightness) {
    int r = pixel & 255, g = pixel >> 8 & 255, b = pixel >> 16 & 255;
    int value = max(max(r, g), b);
    int chroma = value - min(min(r, g), b);
    int turn = select(value == r, g - b, select(value == g, b - r + 2 * chroma, r - g + 4 * chroma));
    turn += turn >> 31 & 6 * chroma;
    hue = 60.0f * turn / max(chroma, 1), saturation = (float)chroma / max(value, 1), brightness = value * (1.0f / 255);
}

// Pixels are loaded as words, and stay integers until the two divisions. A whole gang's shades are stored together.
export void hsv(RANGE, IN(u32) pixels, OUT(float) shades) {
    uniform int first = lo;
    float h, s, v;
    for (; first + programCount <= hi; first += programCount) {
        shade(pixels[first + programIndex], h, s, v);
        soa_to_aos3(h, s, v, shades + 3 * first);
    }
    foreach (i = first ... hi) {
        shade(pixels[i], h, s, v);
        shades[3 * i] = h, shades[3 * i + 1] = s, shades[3 * i + 2] = v;
    }
}

// The ones of up to 255 hashes are counted in bytes: byte j of word k counts bit 8j + k.
typedef uniform u64<8> Words;
export void simhash(RANGE, IN(int) offsets, IN(u64) hashes, OUT(u64) fingerprints) {
    const Words shifts = {0, 1, 2, 3, 4, 5, 6, 7};
    for (uniform int i = lo; i < hi; i++) {
        uniform int ones[64], end = offsets[i + 1];
        foreach (l = 0 ... 64) ones[l] = 0;
        for (uniform int first = offsets[i]; first < end; first += 255) {
            Words sums = 0;
#pragma unroll 4
            for (uniform int t = first; t < min(first + 255, end); t++) {
                Words hash = hashes[t];
                sums += hash >> shifts & 0x0101010101010101ull;
            }
            Words counts = sums;
            foreach (l = 0 ... 64) ones[l] += ((IN(u8)) & counts)[l];
        }
        uniform int half = (end - offsets[i]) / 2;
        uniform u64 x = 0, t;
#pragma unroll
        for (uniform int g = 0; g < 64; g += programCount) x |= ((uniform u64)packmask(ones[g + programIndex] > half) & ~0ull >> (64 - programCount)) << g;
        t = (x ^ x >> 7) & 0x00AA00AA00AA00AAull, x ^= t ^ t << 7; // from bit 8k + j to 8j + k
        t = (x ^ x >> 14) & 0x0000CCCC0000CCCCull, x ^= t ^ t << 14;
        t = (x ^ x >> 28) & 0xF0F0F0F0ull, x ^= t ^ t << 28;
        fingerprints[i] = x;
    }
}

#define PERCENT 37
#define PLUS 43
#define SPACE 32

// The top bit of each byte of the word that equals c.
static inline uniform u64 matches(uniform u64 word, uniform u64 c) {
    uniform u64 low = 0x7F7F7F7F7F7F7F7Full, x = word ^ c * 0x0101010101010101ull;
    return ~(((x & low) + low) | x | low);
}

// Scalar on purpose, to avoid gathers and scatters of bytes. Eight bytes without a % are copied as a word. Digits come from a table.
export void urldecode(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) decoded, OUT(int) lengths) {
    uniform i8 digit[256];
    foreach (c = 0 ... 256) digit[c] = c >= 48 && c <= 57 ? c - 48 : (c | 32) >= 97 && (c | 32) <= 102 ? (c | 32) - 87 : -1;
    for (uniform int i = lo; i < hi; i++) {
        uniform i64 at = offsets[i], end = offsets[i + 1], to = offsets[i];
        while (at < end) {
            for (; at + 8 <= end; at += 8, to += 8) {
                uniform u64 word = *((IN(u64))(text + at));
                if (matches(word, PERCENT) != 0) break;
                *((OUT(u64))(decoded + to)) = word ^ (matches(word, PLUS) >> 7) * (PLUS ^ SPACE);
            }
            for (; at < end && text[at] != PERCENT; at++, to++) decoded[to] = text[at] == PLUS ? SPACE : text[at];
            if (at == end) break;
            uniform int c = -1;
            if (at + 2 < end) c = (uniform int)digit[text[at + 1]] * 16 | (uniform int)digit[text[at + 2]];
            decoded[to] = c < 0 ? PERCENT : c;
            to++, at += c < 0 ? 1 : 3;
        }
        lengths[i] = to - offsets[i];
    }
}

#define SWAP(a, b, by, mask) t = (a >> by ^ b) & mask, b ^= t, a ^= t << by
#define PLANE(bit) (planes + (bit) * groups)[i]
#define PLANES(w, bit) PLANE(bit) = w, PLANE(bit + 1) = w >> 16, PLANE(bit + 8) = w >> 8, PLANE(bit + 9) = w >> 24
static inline void split(u32 a, u32 b, u32 c, u32 d, uniform int groups, OUT(u8) planes, int i) {
    u32 t;
    SWAP(a, a, 15, 0xAAAA), SWAP(b, b, 15, 0xAAAA), SWAP(c, c, 15, 0xAAAA), SWAP(d, d, 15, 0xAAAA);
    SWAP(a, b, 2, 0x33333333), SWAP(c, d, 2, 0x33333333), SWAP(a, c, 4, 0x0F0F0F0F), SWAP(b, d, 4, 0x0F0F0F0F);
    PLANES(a, 0), PLANES(b, 2), PLANES(c, 4), PLANES(d, 6);
}

// A group is loaded as four words, whose bits are transposed by masked swaps.
export void bitshuffle(RANGE, uniform int groups, OUT(int) samples, OUT(u8) planes) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        int a, b, c, d;
        aos_to_soa4(samples + 4 * first, &a, &b, &c, &d);
        split(a, b, c, d, groups, planes, first + programIndex);
    }
    foreach (i = first ... hi) split(samples[4 * i], samples[4 * i + 1], samples[4 * i + 2], samples[4 * i + 3], groups, planes, i);
}

export void eikonal(RANGE, uniform int n, IN(float) costs, IN(float) times, OUT(float) next) {
    uniform int width = n + 2;
    for (uniform int y = lo; y < hi; y++) {
        uniform int row = (y + 1) * width + 1;
        IN(float) t = times + row;
        foreach (x = 0 ... n) {
            float a = min(t[x - 1], t[x + 1]), b = min(t[x - width], t[x + width]), cost = costs[row + x];
            float both = 0.5f * (a + b + sqrt(2 * cost * cost - (a - b) * (a - b)));
            next[row + x] = min(t[x], select(abs(a - b) < cost, both, min(a, b) + cost));
        }
    }
}

// The trades are read as plain numbers, twice and one apart, to avoid gathers. Only the even lanes count.
export void candles(RANGE, IN(int) starts, IN(double) trades, OUT(double) out) {
    bool even = (programIndex & 1) == 0;
    for (uniform int i = lo; i < hi; i++) {
        IN(double) t = trades + 2 * starts[i];
        uniform int count = 2 * (starts[i + 1] - starts[i]);
        double open = t[0], high = t[0], low = t[0], volume = 0, turnover = 0, zero = 0;
        foreach (k = 0 ... count - 1) {
            double price = t[k], size = t[k + 1];
            high = max(high, price), low = min(low, price), volume += size, turnover += price * size;
        }
        OUT(double) c = out + 6 * i;
        uniform double total = reduce_add(select(even, volume, zero));
        c[0] = t[0], c[1] = reduce_max(select(even, high, open)), c[2] = reduce_min(select(even, low, open)), c[3] = t[count - 2];
        c[4] = total, c[5] = reduce_add(select(even, turnover, zero)) / total;
    }
}

// Advances the spin (x, y, z) and the attitude (a, b, c, d).
static inline void turn(uniform float dt, uniform float ix, uniform float iy, uniform float iz, float tx, float ty, float tz,
                        float &x, float &y, float &z, float &a, float &b, float &c, float &d) {
    uniform float half = dt / 2;
    float dx = tx + (iy - iz) * y * z, dy = ty + (iz - ix) * z * x, dz = tz + (ix - iy) * x * y;
    x += dt / ix * dx, y += dt / iy * dy, z += dt / iz * dz;
    float p = a - half * (b * x + c * y + d * z), q = b + half * (a * x + c * z - d * y);
    float r = c + half * (a * y - b * z + d * x), s = d + half * (a * z + b * y - c * x);
    float scale = rsqrt(p * p + q * q + r * r + s * s);
    a = p * scale, b = q * scale, c = r * scale, d = s * scale;
}

// The moments are inverted once, and each length once. A whole gang's grains are loaded and stored together.
export void tumble(RANGE, uniform float dt, uniform float ix, uniform float iy, uniform float iz, OUT(float) torques, OUT(float) spins,
                   OUT(float) attitudes, OUT(float) next_spins, OUT(float) next_attitudes) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float tx, ty, tz, x, y, z, a, b, c, d;
        aos_to_soa3(torques + 3 * first, &tx, &ty, &tz);
        aos_to_soa3(spins + 3 * first, &x, &y, &z);
        aos_to_soa4(attitudes + 4 * first, &a, &b, &c, &d);
        turn(dt, ix, iy, iz, tx, ty, tz, x, y, z, a, b, c, d);
        soa_to_aos3(x, y, z, next_spins + 3 * first);
        soa_to_aos4(a, b, c, d, next_attitudes + 4 * first);
    }
    foreach (i = first ... hi) {
        float x = spins[3 * i], y = spins[3 * i + 1], z = spins[3 * i + 2];
        float a = attitudes[4 * i], b = attitudes[4 * i + 1], c = attitudes[4 * i + 2], d = attitudes[4 * i + 3];
        turn(dt, ix, iy, iz, torques[3 * i], torques[3 * i + 1], torques[3 * i + 2], x, y, z, a, b, c, d);
        next_spins[3 * i] = x, next_spins[3 * i + 1] = y, next_spins[3 * i + 2] = z;
        next_attitudes[4 * i] = a, next_attitudes[4 * i + 1] = b, next_attitudes[4 * i + 2] = c, next_attitudes[4 * i + 3] = d;
    }
}

static inline u8 encloses(uniform int corners, IN(double) polygon, IN(double) slopes, double x, double y) {
    bool odd = false, above = polygon[2 * corners - 1] > y;
    for (uniform int b = 0; b < corners; b++) {
        bool next = polygon[2 * b + 1] > y;
        odd = odd ^ and(above ^ next, x < polygon[2 * b] + slopes[b] * (y - polygon[2 * b + 1]));
        above = next;
    }
    return select(odd, 1, 0);
}

// Each edge's slope is computed once. A whole gang's points are loaded together.
export void geofence(RANGE, uniform int corners, IN(double) polygon, IN(double) points, OUT(u8) inside) {
    OUT(double) slopes = uniform new uniform double[corners];
    for (uniform int b = 0, a = corners - 1; b < corners; a = b++) slopes[b] = (polygon[2 * b] - polygon[2 * a]) / (polygon[2 * b + 1] - polygon[2 * a + 1]);
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        double p = points[2 * first + programIndex], q = points[2 * first + programCount + programIndex];
        inside[first + programIndex] = encloses(corners, polygon, slopes, shuffle(p, q, 2 * programIndex), shuffle(p, q, 2 * programIndex + 1));
    }
    foreach (i = first ... hi) inside[i] = encloses(corners, polygon, slopes, points[2 * i], points[2 * i + 1]);
    delete[] slopes;
}
