#include "../kernel.h"

static const uniform int MOST_POINTS = 256;

// Each lane has an outline. Each distance serves both directions.
export void hausdorff(RANGE, uniform int count, IN(float) query, IN(float) outlines, OUT(float) distances) {
    foreach (i = lo ... hi) {
        float x[MOST_POINTS], y[MOST_POINTS], back[MOST_POINTS], farthest = 0;
        for (uniform int j = 0; j < count; j++) {
            float px = outlines[2 * (i * count + j)], py = outlines[2 * (i * count + j) + 1];
            unmasked { x[j] = px, y[j] = py, back[j] = 3e38f; }
        }
        unmasked {
            for (uniform int k = 0; k < count; k += 2) {
                IN(float) q = query + 2 * k;
                float one = 3e38f, two = 3e38f;
                for (uniform int j = 0; j < count; j++) {
                    float ax = x[j] - q[0], ay = y[j] - q[1], bx = x[j] - q[2], by = y[j] - q[3];
                    float a = ax * ax + ay * ay, b = bx * bx + by * by;
                    one = min(one, a), two = min(two, b), back[j] = min(back[j], min(a, b));
                }
                farthest = max(farthest, max(one, two));
            }
            for (uniform int j = 0; j < count; j++) farthest = max(farthest, back[j]);
        }
        distances[i] = sqrt(farthest);
    }
}

static const uniform int TOKENS = 256;

// A strip of tokens is hashed in vectors, ahead of its counts.
export void featurehash(RANGE, uniform int dim, IN(int) offsets, IN(u32) tokens, OUT(float) vectors) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(float) vector = vectors + i * dim;
        foreach (k = 0 ... dim) vector[k] = 0;
        for (uniform int first = offsets[i]; first < offsets[i + 1]; first += TOKENS) {
            uniform int places[TOKENS], n = min(TOKENS, offsets[i + 1] - first);
            uniform float signs[TOKENS];
            foreach (l = 0 ... n) {
                u32 h = (tokens + first)[l];
                h = (h ^ h >> 16) * 0x85EBCA6Bu, h = (h ^ h >> 13) * 0xC2B2AE35u, h ^= h >> 16;
                places[l] = h >> 1 & (dim - 1), signs[l] = 1 - 2 * (int)(h & 1);
            }
            for (uniform i64 l = 0; l < n; l++) vector[places[l]] += signs[l];
        }
    }
}

static const uniform int STAR = 42, COMMA = 44, POINT = 46, ZERO = 48, SOUTH = 83, WEST = 87;
static const uniform u64 GGA = 0x2C414747504724ull; // $GPGGA,

static inline uniform u64 word_at(IN(u8) at) { return *((IN(u64))at); }

static inline uniform int hex(uniform int digit) { return digit + (digit < 10 ? ZERO : 55); }

// Reads an angle and its hemisphere, and moves past both.
static inline uniform bool angle(IN(u8) s, uniform int &at, uniform int end, uniform int negative, OUT(double) degrees) {
    uniform i64 whole = 0, fraction = 0, scale = 1;
    if (at >= end || s[at] == COMMA) return false;
    for (; s[at] >= ZERO; at++) whole = whole * 10 + (s[at] - ZERO);
    if (s[at] == POINT)
        for (at++; s[at] >= ZERO; at++) fraction = fraction * 10 + (s[at] - ZERO), scale *= 10;
    *degrees = (whole / 100 + (whole % 100 * scale + fraction) / (60.0d * scale)) * (s[at + 1] == negative ? -1 : 1);
    at += 3;
    return true;
}

// The checksum is taken in words.
static inline uniform bool parse_sentence(IN(u8) s, uniform int length, OUT(double) location) {
    uniform int star = length - 3, at = 1;
    if (length < 10 || word_at(s) << 8 != GGA << 8 || s[star] != STAR) return false;
    uniform u64 sum = 0;
    for (; at + 8 <= star; at += 8) sum ^= word_at(s + at);
    sum ^= word_at(s + at) & ((1ull << 8 * (star - at)) - 1);
    sum ^= sum >> 32, sum ^= sum >> 16, sum ^= sum >> 8;
    if (s[star + 1] != hex(sum >> 4 & 15) || s[star + 2] != hex(sum & 15)) return false;
    for (at = 7; at < star && s[at] != COMMA;) at++;
    at++;
    if (!angle(s, at, star, SOUTH, location)) return false;
    return angle(s, at, star, WEST, location + 1);
}

export void nmea(RANGE, IN(int) offsets, IN(u8) text, OUT(double) locations, OUT(u8) valid) {
    for (uniform i64 i = lo; i < hi; i++) {
        valid[i] = parse_sentence(text + offsets[i], offsets[i + 1] - offsets[i], locations + 2 * i) ? 1 : 0;
        if (valid[i] == 0) locations[2 * i] = locations[2 * i + 1] = 0;
    }
}

static const uniform int step_sizes[89] = {
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
    130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
    1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
    7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};

static inline u32 encode(int sample, int &predicted, int &index) {
    int step = step_sizes[index], difference = sample - predicted;
    int sign = difference >> 31, change = step >> 3, code = 0;
    difference = abs(difference);
#pragma unroll
    for (uniform int k = 0; k < 3; k++) {
        int fits = ~((difference - step) >> 31);
        code = 2 * code - fits, difference -= step & fits, change += step & fits, step >>= 1;
    }
    predicted = clamp(predicted + ((change ^ sign) - sign), -(int)32767 - 1, (int)32767);
    index = clamp(index + select(code < 4, (int)-1, 2 * code - 6), 0, 88);
    return code | (sign & 8);
}

// Each lane has a block. Two samples are loaded as a word, and eight codes are collected in one, without branches.
export void adpcm(RANGE, IN(i16) sound, OUT(u32) packed) {
    foreach (i = lo ... hi) {
        int predicted = sound[505 * i], index = 0;
        packed[64 * i] = predicted & 65535;
        for (uniform int w = 0; w < 63; w++) {
            u32 word = 0;
            for (uniform int k = 0; k < 4; k++) {
                int pair = *((const uniform int *varying)(sound + 1 + 8 * w + 2 * k + 505 * i));
                word |= encode(pair << 16 >> 16, predicted, index) << 8 * k;
                word |= encode(pair >> 16, predicted, index) << (8 * k + 4);
            }
            packed[64 * i + 1 + w] = word;
        }
    }
}

#define MOVE(kind, west, x, east)                                                                                       \
    {                                                                                                                   \
        kind float px = (b[east] - b[west]) / 2, py = (c[x] - a[x]) / 2;                                                \
        kind float pxx = b[east] - 2 * b[x] + b[west], pyy = c[x] - 2 * b[x] + a[x];                                    \
        kind float twice_pxy = (c[east] - a[east] - c[west] + a[west]) / 2;                                             \
        out[x] = b[x] + dt * (pxx * py * py - px * py * twice_pxy + pyy * px * px) / (px * px + py * py + 1e-6f);       \
    }

export void levelset(RANGE, uniform int n, uniform float dt, IN(float) phi, OUT(float) next) {
    for (uniform int y = lo; y < hi; y++) {
        IN(float) a = phi + max(y - 1, 0) * n;
        IN(float) b = phi + y * n;
        IN(float) c = phi + min(y + 1, n - 1) * n;
        OUT(float) out = next + y * n;
        MOVE(uniform, 0, 0, 1)
        foreach (x = 1 ... n - 1) MOVE(varying, x - 1, x, x + 1)
        MOVE(uniform, n - 2, n - 1, n - 1)
    }
}

// The lanes share an atom's points, and test each against every neighbour.
export void sasa(RANGE, uniform int points, IN(Point) sphere, IN(int) offsets, IN(int) neighbours, IN(float) atoms, OUT(float) areas) {
    uniform float ux[MOST_POINTS], uy[MOST_POINTS], uz[MOST_POINTS], clearance[MOST_POINTS];
    foreach (k = 0 ... points) ux[k] = sphere[k].x, uy[k] = sphere[k].y, uz[k] = sphere[k].z;
    for (uniform i64 i = lo; i < hi; i++) {
        IN(float) a = atoms + 4 * i;
        uniform float radius = a[3];
        foreach (k = 0 ... points) clearance[k] = 0;
        for (uniform i64 e = offsets[i]; e < offsets[i + 1]; e++) {
            IN(float) b = atoms + 4 * (uniform i64)neighbours[e];
            uniform float bx = b[0] - a[0], by = b[1] - a[1], bz = b[2] - a[2], reach = b[3] * b[3];
            foreach (k = 0 ... points) {
                float dx = radius * ux[k] - bx, dy = radius * uy[k] - by, dz = radius * uz[k] - bz;
                clearance[k] = min(clearance[k], dx * dx - reach + dy * dy + dz * dz);
            }
        }
        int exposed = 0;
        foreach (k = 0 ... points) exposed += clearance[k] >= 0 ? 1 : 0;
        areas[i] = 12.566371f * radius * radius * (uniform int)reduce_add(exposed) / points;
    }
}

// Offers are taken whole until one covers the rest. A lane for each book would gather every number, and wait for the longest order.
export void slippage(RANGE, uniform int depth, IN(double) books, IN(double) orders, OUT(double) fills) {
    for (uniform i64 i = lo; i < hi; i++) {
        IN(double) offers = books + 2 * depth * i;
        uniform double remaining = orders[i], cost = 0;
        uniform i64 k = 0;
        for (; k < depth && offers[2 * k + 1] < remaining; k++) cost += offers[2 * k] * offers[2 * k + 1], remaining -= offers[2 * k + 1];
        if (k < depth) cost += offers[2 * k] * remaining, remaining = 0;
        uniform double filled = orders[i] - remaining;
        uniform double average = cost / filled;
        fills[3 * i] = filled, fills[3 * i + 1] = average, fills[3 * i + 2] = (average / offers[0] - 1) * 10000;
    }
}

static const uniform int BINS = 7, MOST_CHANNELS = 256;

// Finds the four cells that each bin reads along one axis, and their weights.
static inline void taps(uniform float from, uniform float to, uniform int side, uniform int stride, OUT(int) cells, OUT(float) weights) {
    for (uniform int k = 0; k < 2 * BINS; k++) {
        uniform float at = clamp(from + (0.5f * k + 0.25f) * ((to - from) / BINS), 0.0f, side - 1.0f);
        uniform int cell = (uniform int)at;
        cells[2 * k] = cell * stride, cells[2 * k + 1] = min(cell + 1, side - 1) * stride;
        weights[2 * k + 1] = (at - cell) / 2, weights[2 * k] = 0.5f - weights[2 * k + 1];
    }
}

// The map is transposed once for each block, so that the lanes lie along the channels.
export void roialign(RANGE, uniform int side, uniform int channels, IN(float) features, IN(float) regions, OUT(float) pooled) {
    OUT(float) map = uniform new uniform float[side * side * channels];
    uniform float bins[BINS * BINS * MOST_CHANNELS];
    for (uniform int k = 0; k < side * side; k++)
        foreach (c = 0 ... channels) (map + k * channels)[c] = features[c * side * side + k];
    for (uniform i64 i = lo; i < hi; i++) {
        uniform int xs[4 * BINS], ys[4 * BINS];
        uniform float wx[4 * BINS], wy[4 * BINS];
        taps(regions[4 * i], regions[4 * i + 2], side, channels, xs, wx);
        taps(regions[4 * i + 1], regions[4 * i + 3], side, side * channels, ys, wy);
        for (uniform int row = 0; row < BINS; row++)
            for (uniform int column = 0; column < BINS; column++) {
                IN(int) x = xs + 4 * column;
                IN(float) w = wx + 4 * column;
                foreach (c = 0 ... channels) {
                    float sum = 0;
#pragma unroll
                    for (uniform int k = 0; k < 4; k++) {
                        IN(float) line = map + ys[4 * row + k];
                        sum += wy[4 * row + k] * (w[0] * (line + x[0])[c] + w[1] * (line + x[1])[c] + w[2] * (line + x[2])[c] + w[3] * (line + x[3])[c]);
                    }
                    (bins + (BINS * row + column) * channels)[c] = sum;
                }
            }
        for (uniform int c = 0; c < channels; c++)
            foreach (k = 0 ... BINS * BINS) (pooled + (i * channels + c) * BINS * BINS)[k] = (bins + c)[k * channels];
    }
    delete[] map;
}
