#include "../kernel.h"

// Pixels are loaded as words, and stay integers until the two divisions.
void hsv(RANGE, IN(u32) pixels, OUT(float) shades) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        int r = pixels[i] & 255, g = pixels[i] >> 8 & 255, b = pixels[i] >> 16 & 255;
        int value = MAX(MAX(r, g), b), chroma = value - MIN(MIN(r, g), b);
        int turn = value == g ? b - r + 2 * chroma : r - g + 4 * chroma;
        turn = value == r ? g - b : turn;
        turn += turn >> 31 & 6 * chroma;
        shades[3 * i] = 60.0f * turn / MAX(chroma, 1), shades[3 * i + 1] = (float)chroma / MAX(value, 1), shades[3 * i + 2] = value * (1.0f / 255);
    }
}

// The ones of up to 255 hashes are counted in bytes: byte j of word k counts bit 8j + k.
void simhash(RANGE, IN(int) offsets, IN(u64) hashes, OUT(u64) fingerprints) {
    _Alignas(64) u64 bit[64];
    for (int l = 0; l < 64; l++) bit[l] = 1ull << (l % 8 * 8 + l / 8);
    for (long i = lo; i < hi; i++) {
        _Alignas(64) int ones[64] = {0};
        for (long first = offsets[i], end = offsets[i + 1]; first < end; first += 255) {
            _Alignas(64) u64 sums[8] = {0};
            _Alignas(64) u8 counts[64];
            for (long t = first; t < MIN(first + 255, end); t++)
#pragma omp simd
                for (u64 k = 0; k < 8; k++) sums[k] += hashes[t] >> k & 0x0101010101010101;
            memcpy(counts, sums, sizeof counts);
            for (int l = 0; l < 64; l++) ones[l] += counts[l];
        }
        int half = (offsets[i + 1] - offsets[i]) / 2;
        u64 fingerprint = 0;
        for (int l = 0; l < 64; l++) fingerprint |= bit[l] & -(u64)(ones[l] > half);
        fingerprints[i] = fingerprint;
    }
}

// The top bit of each byte of the word that equals c.
static inline u64 matches(u64 word, u8 c) {
    const u64 low = 0x7F7F7F7F7F7F7F7F;
    u64 x = word ^ c * 0x0101010101010101ull;
    return ~(((x & low) + low) | x | low);
}

// Eight bytes without a % are copied as a word. Digits come from a table.
void urldecode(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) decoded, OUT(int) lengths) {
    i8 digit[256];
    memset(digit, -1, sizeof digit);
    for (int d = 0; d < 16; d++) digit[(u8) "0123456789abcdef"[d]] = digit[(u8) "0123456789ABCDEF"[d]] = d;
    for (long i = lo; i < hi; i++) {
        long at = offsets[i], end = offsets[i + 1], to = at;
        while (at < end) {
            for (u64 word; at + 8 <= end; at += 8, to += 8) {
                memcpy(&word, text + at, 8);
                if (matches(word, '%')) break;
                word ^= (matches(word, '+') >> 7) * ('+' ^ ' ');
                memcpy(decoded + to, &word, 8);
            }
            for (; at < end && text[at] != '%'; at++) decoded[to++] = text[at] ^ (text[at] == '+') * ('+' ^ ' ');
            if (at == end) break;
            int c = at + 2 < end ? digit[text[at + 1]] * 16 | digit[text[at + 2]] : -1;
            decoded[to++] = c < 0 ? '%' : c, at += c < 0 ? 1 : 3;
        }
        lengths[i] = to - offsets[i];
    }
}

#define SWAP(a, b, by, mask) t = (a >> by ^ b) & mask, b ^= t, a ^= t << by
#define PLANES(w, bit) \
    planes[bit * groups + i] = w, planes[(bit + 1) * groups + i] = w >> 16, planes[(bit + 8) * groups + i] = w >> 8, planes[(bit + 9) * groups + i] = w >> 24

// A group is loaded as four words, whose bits are transposed by masked swaps.
void bitshuffle(RANGE, long groups, IN(u32) samples, OUT(u8) planes) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u32 a = samples[4 * i], b = samples[4 * i + 1], c = samples[4 * i + 2], d = samples[4 * i + 3], t;
        SWAP(a, a, 15, 0xAAAA), SWAP(b, b, 15, 0xAAAA), SWAP(c, c, 15, 0xAAAA), SWAP(d, d, 15, 0xAAAA);
        SWAP(a, b, 2, 0x33333333), SWAP(c, d, 2, 0x33333333), SWAP(a, c, 4, 0x0F0F0F0F), SWAP(b, d, 4, 0x0F0F0F0F);
        PLANES(a, 0), PLANES(b, 2), PLANES(c, 4), PLANES(d, 6);
    }
}

void eikonal(RANGE, long n, IN(float) costs, IN(float) times, OUT(float) next) {
    long width = n + 2;
    for (long y = lo; y < hi; y++) {
        long row = (y + 1) * width + 1;
#pragma omp simd
        for (long i = row; i < row + n; i++) {
            float left = times[i - 1], right = times[i + 1], up = times[i - width], down = times[i + width], now = times[i];
            float a = MIN(left, right), b = MIN(up, down), cost = costs[i];
            float one = MIN(a, b) + cost, both = 0.5f * (a + b + sqrtf(2 * cost * cost - (a - b) * (a - b)));
            float arrival = fabsf(a - b) < cost ? both : one;
            next[i] = MIN(now, arrival);
        }
    }
}

typedef struct {
    double price, size;
} Trade;

typedef struct {
    double open, high, low, close, volume, mean_price;
} Candle;

void candles(RANGE, IN(int) starts, IN(Trade) trades, OUT(Candle) out) {
    for (long i = lo; i < hi; i++) {
        long first = starts[i], end = starts[i + 1];
        double open = trades[first].price, high = open, low = open, volume = 0, turnover = 0;
#pragma omp simd reduction(max : high) reduction(min : low) reduction(+ : volume, turnover)
        for (long k = first; k < end; k++) {
            double price = trades[k].price, size = trades[k].size;
            high = MAX(high, price), low = MIN(low, price), volume += size, turnover += price * size;
        }
        out[i] = (Candle){open, high, low, trades[end - 1].price, volume, turnover / volume};
    }
}

// The moments are inverted once, and each length once.
void tumble(RANGE, float dt, float ix, float iy, float iz, IN(float) torques, IN(float) spins, IN(float) attitudes, OUT(float) next_spins,
            OUT(float) next_attitudes) {
    float kx = dt / ix, ky = dt / iy, kz = dt / iz, half = dt / 2;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float sx = spins[3 * i], sy = spins[3 * i + 1], sz = spins[3 * i + 2];
        float x = sx + kx * (torques[3 * i] + (iy - iz) * sy * sz), y = sy + ky * (torques[3 * i + 1] + (iz - ix) * sz * sx);
        float z = sz + kz * (torques[3 * i + 2] + (ix - iy) * sx * sy);
        next_spins[3 * i] = x, next_spins[3 * i + 1] = y, next_spins[3 * i + 2] = z;
        float a = attitudes[4 * i], b = attitudes[4 * i + 1], c = attitudes[4 * i + 2], d = attitudes[4 * i + 3];
        float p = a - half * (b * x + c * y + d * z), q = b + half * (a * x + c * z - d * y);
        float r = c + half * (a * y - b * z + d * x), s = d + half * (a * z + b * y - c * x);
        float scale = 1 / sqrtf(p * p + q * q + r * r + s * s);
        next_attitudes[4 * i] = p * scale, next_attitudes[4 * i + 1] = q * scale, next_attitudes[4 * i + 2] = r * scale, next_attitudes[4 * i + 3] = s * scale;
    }
}

// Each edge's slope is computed once, and a strip of points meets it together. The last may repeat to fill one.
void geofence(RANGE, long corners, IN(double) polygon, IN(double) points, OUT(u8) inside) {
    enum { STRIP = 32 };
    double slopes[corners];
    for (long b = 0, a = corners - 1; b < corners; a = b++) slopes[b] = (polygon[2 * b] - polygon[2 * a]) / (polygon[2 * b + 1] - polygon[2 * a + 1]);
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) double x[STRIP], y[STRIP];
        _Alignas(64) long odd[STRIP] = {0};
        if (i + STRIP <= hi)
            for (int l = 0; l < STRIP; l++) x[l] = points[2 * (i + l)], y[l] = points[2 * (i + l) + 1];
        else
            for (int l = 0; l < STRIP; l++) x[l] = points[2 * MIN(i + l, hi - 1)], y[l] = points[2 * MIN(i + l, hi - 1) + 1];
        for (long b = 0, a = corners - 1; b < corners; a = b++) {
            double ax = polygon[2 * a], ay = polygon[2 * a + 1], by = polygon[2 * b + 1], low = MIN(ay, by), high = MAX(ay, by), slope = slopes[b];
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) odd[l] ^= (low <= y[l]) & (y[l] < high) & (x[l] < ax + slope * (y[l] - ay));
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) inside[i + l] = odd[l];
    }
}
