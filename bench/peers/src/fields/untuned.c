#include "../kernel.h"

// Each lane has an outline of a strip; the last may repeat to fill it. Each distance serves both directions.
void hausdorff(RANGE, long count, IN(float) query, IN(float) outlines, OUT(float) distances) {
    enum { STRIP = 32 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float x[count][STRIP], y[count][STRIP], back[count][STRIP], farthest[STRIP] = {0};
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < STRIP; l++) {
            const float *outline = outlines + 2 * count * (first + MIN(l, n - 1));
            for (long j = 0; j < count; j++) x[j][l] = outline[2 * j], y[j][l] = outline[2 * j + 1];
        }
        for (long j = 0; j < count; j++)
            for (int l = 0; l < STRIP; l++) back[j][l] = INFINITY;
        for (long i = 0; i < count; i += 2) {
            _Alignas(64) float one[STRIP], two[STRIP];
            const float *q = query + 2 * i;
            for (int l = 0; l < STRIP; l++) one[l] = two[l] = INFINITY;
            for (long j = 0; j < count; j++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    float ax = x[j][l] - q[0], ay = y[j][l] - q[1], bx = x[j][l] - q[2], by = y[j][l] - q[3];
                    float a = ax * ax + ay * ay, b = bx * bx + by * by, least = MIN(a, b), old = back[j][l], u = one[l], v = two[l];
                    one[l] = MIN(u, a), two[l] = MIN(v, b), back[j][l] = MIN(old, least);
                }
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                float most = MAX(one[l], two[l]);
                farthest[l] = MAX(farthest[l], most);
            }
        }
        for (long j = 0; j < count; j++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) farthest[l] = MAX(farthest[l], back[j][l]);
        for (long l = 0; l < n; l++) distances[first + l] = sqrtf(farthest[l]);
    }
}

// A strip of tokens is hashed in vectors, ahead of its counts.
void featurehash(RANGE, long dim, IN(int) offsets, IN(u32) tokens, OUT(float) vectors) {
    enum { STRIP = 256 };
    const u32 mask = dim - 1;
    for (long i = lo; i < hi; i++) {
        float *vector = vectors + i * dim;
        memset(vector, 0, dim * sizeof(float));
        for (long first = offsets[i]; first < offsets[i + 1]; first += STRIP) {
            _Alignas(64) u32 places[STRIP];
            _Alignas(64) float signs[STRIP];
            long n = MIN(STRIP, offsets[i + 1] - first);
#pragma omp simd
            for (long l = 0; l < n; l++) {
                u32 h = tokens[first + l];
                h = (h ^ h >> 16) * 0x85EBCA6B, h = (h ^ h >> 13) * 0xC2B2AE35, h ^= h >> 16;
                places[l] = h >> 1 & mask, signs[l] = 1 - 2 * (int)(h & 1);
            }
            for (long l = 0; l < n; l++) vector[places[l]] += signs[l];
        }
    }
}

static inline u64 word_at(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

// Reads an angle and its hemisphere, and moves past both.
static inline int angle(const u8 **from, const u8 *end, u8 negative, double *degrees) {
    const u8 *s = *from;
    i64 whole = 0, fraction = 0, scale = 1;
    if (s >= end || *s == ',') return 0;
    for (; *s >= '0'; s++) whole = whole * 10 + (*s - '0');
    if (*s == '.')
        for (s++; *s >= '0'; s++) fraction = fraction * 10 + (*s - '0'), scale *= 10;
    *degrees = (whole / 100 + (whole % 100 * scale + fraction) / (60.0 * scale)) * (1 - 2 * (s[1] == negative));
    *from = s + 3;
    return 1;
}

// The checksum is taken in words.
static inline int parse_sentence(const u8 *s, const u8 *end, double *location) {
    if (end - s < 10 || memcmp(s, "$GPGGA,", 7) || end[-3] != '*') return 0;
    const u8 *star = end - 3, *at = s + 1;
    u64 sum = 0;
    for (; at + 8 <= star; at += 8) sum ^= word_at(at);
    sum ^= word_at(at) & ((1ull << 8 * (star - at)) - 1);
    sum ^= sum >> 32, sum ^= sum >> 16, sum ^= sum >> 8;
    if (star[1] != "0123456789ABCDEF"[sum >> 4 & 15] || star[2] != "0123456789ABCDEF"[sum & 15]) return 0;
    for (at = s + 7; at < star && *at++ != ',';) {}
    return angle(&at, star, 'S', location) && angle(&at, star, 'W', location + 1);
}

void nmea(RANGE, IN(int) offsets, IN(u8) text, OUT(double) locations, OUT(u8) valid) {
    for (long i = lo; i < hi; i++)
        if (!(valid[i] = parse_sentence(text + offsets[i], text + offsets[i + 1], locations + 2 * i))) locations[2 * i] = locations[2 * i + 1] = 0;
}

static const int step_sizes[89] = {
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
    130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
    1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
    7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};

// Each lane has a block of a strip; the last may repeat to fill it. Eight codes are collected in a word, without branches.
void adpcm(RANGE, IN(i16) sound, OUT(u32) packed) {
    enum { STRIP = 32, SAMPLES = 505, WORDS = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u32 pairs[SAMPLES / 2][STRIP], words[WORDS][STRIP] = {0};
        _Alignas(64) int predicted[STRIP], index[STRIP] = {0}, steps[STRIP];
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < STRIP; l++) {
            const i16 *samples = sound + SAMPLES * (first + MIN(l, n - 1));
            predicted[l] = samples[0], words[0][l] = (u16)samples[0];
            for (long k = 0; k < SAMPLES / 2; k++) memcpy(&pairs[k][l], samples + 1 + 2 * k, 4);
        }
        for (int i = 0; i < SAMPLES - 1; i++) {
            const u32 *pair = pairs[i / 2];
            u32 *word = words[1 + i / 8];
            int up = i & 1 ? 0 : 16, place = 4 * (i & 7);
            for (int l = 0; l < STRIP; l++) steps[l] = step_sizes[index[l]];
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                int step = steps[l], difference = ((int)(pair[l] << up) >> 16) - predicted[l], sign = difference >> 31, change = step >> 3, code = 0;
                difference = abs(difference);
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++) {
                    int fits = -(difference >= step);
                    code = 2 * code - fits, difference -= step & fits, change += step & fits, step >>= 1;
                }
                int next = predicted[l] + ((change ^ sign) - sign), moved = index[l] + (code < 4 ? -1 : 2 * code - 6);
                next = MAX(next, -32768), moved = MAX(moved, 0);
                predicted[l] = MIN(next, 32767), index[l] = MIN(moved, 88);
                word[l] |= (u32)(code | (sign & 8)) << place;
            }
        }
        for (long l = 0; l < n; l++)
            for (long k = 0; k < WORDS; k++) packed[WORDS * (first + l) + k] = words[k][l];
    }
}

static inline float moved(const float *a, const float *b, const float *c, long west, long x, long east, float dt) {
    float px = (b[east] - b[west]) / 2, py = (c[x] - a[x]) / 2, pxx = b[east] - 2 * b[x] + b[west], pyy = c[x] - 2 * b[x] + a[x];
    float twice_pxy = (c[east] - a[east] - c[west] + a[west]) / 2;
    return b[x] + dt * (pxx * py * py - px * py * twice_pxy + pyy * px * px) / (px * px + py * py + 1e-6f);
}

void levelset(RANGE, long n, float dt, IN(float) phi, OUT(float) next) {
    for (long y = lo; y < hi; y++) {
        const float *a = phi + MAX(y - 1, 0) * n, *b = phi + y * n, *c = phi + MIN(y + 1, n - 1) * n;
        float *out = next + y * n;
        out[0] = moved(a, b, c, 0, 0, 1, dt);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) out[x] = moved(a, b, c, x - 1, x, x + 1, dt);
        out[n - 1] = moved(a, b, c, n - 2, n - 1, n - 1, dt);
    }
}

// The lanes share an atom's points, and test each against every neighbour.
void sasa(RANGE, long points, IN(Point) sphere, IN(int) offsets, IN(int) neighbours, IN(float) atoms, OUT(float) areas) {
    _Alignas(64) float x[points], y[points], z[points], clearance[points];
    for (long i = lo; i < hi; i++) {
        const float *a = atoms + 4 * i;
#pragma omp simd
        for (long k = 0; k < points; k++) x[k] = a[3] * sphere[k].x, y[k] = a[3] * sphere[k].y, z[k] = a[3] * sphere[k].z, clearance[k] = 0;
        for (long e = offsets[i]; e < offsets[i + 1]; e++) {
            const float *b = atoms + 4L * neighbours[e];
            float bx = b[0] - a[0], by = b[1] - a[1], bz = b[2] - a[2], reach = b[3] * b[3];
#pragma omp simd
            for (long k = 0; k < points; k++) {
                float dx = x[k] - bx, dy = y[k] - by, dz = z[k] - bz, gap = dx * dx - reach + dy * dy + dz * dz, old = clearance[k];
                clearance[k] = MIN(old, gap);
            }
        }
        int exposed = 0;
#pragma omp simd reduction(+ : exposed)
        for (long k = 0; k < points; k++) exposed += clearance[k] >= 0;
        areas[i] = 12.566371f * a[3] * a[3] * exposed / points;
    }
}

// Offers are taken whole until one covers the rest.
void slippage(RANGE, long depth, IN(double) books, IN(double) orders, OUT(double) fills) {
    for (long i = lo; i < hi; i++) {
        const double *offers = books + 2 * depth * i;
        double remaining = orders[i], cost = 0;
        long k = 0;
        for (; k < depth && offers[2 * k + 1] < remaining; k++) cost += offers[2 * k] * offers[2 * k + 1], remaining -= offers[2 * k + 1];
        if (k < depth) cost += offers[2 * k] * remaining, remaining = 0;
        double filled = orders[i] - remaining, average = cost / filled;
        fills[3 * i] = filled, fills[3 * i + 1] = average, fills[3 * i + 2] = (average / offers[0] - 1) * 10000;
    }
}

enum { BINS = 7 };

// Finds the four cells that each bin reads along one axis, and their weights.
static inline void taps(float from, float to, long side, long stride, long *cells, float *weights) {
    for (int k = 0; k < 2 * BINS; k++) {
        float at = from + (0.5f * k + 0.25f) * ((to - from) / BINS);
        at = MIN(MAX(at, 0), side - 1);
        long cell = at;
        cells[2 * k] = cell * stride, cells[2 * k + 1] = MIN(cell + 1, side - 1) * stride;
        weights[2 * k + 1] = (at - cell) / 2, weights[2 * k] = 0.5f - weights[2 * k + 1];
    }
}

// The map is transposed once for each block, so that the lanes lie along the channels.
void roialign(RANGE, long side, long channels, IN(float) features, IN(float) regions, OUT(float) pooled) {
    float *map = aligned_alloc(64, side * side * channels * sizeof(float));
    _Alignas(64) float bins[BINS * BINS][channels];
    for (long k = 0; k < side * side; k++)
        for (long c = 0; c < channels; c++) map[k * channels + c] = features[c * side * side + k];
    for (long i = lo; i < hi; i++) {
        long xs[4 * BINS], ys[4 * BINS];
        float wx[4 * BINS], wy[4 * BINS];
        taps(regions[4 * i], regions[4 * i + 2], side, channels, xs, wx);
        taps(regions[4 * i + 1], regions[4 * i + 3], side, side * channels, ys, wy);
        for (int row = 0; row < BINS; row++)
            for (int column = 0; column < BINS; column++) {
                const long *x = xs + 4 * column;
                const float *w = wx + 4 * column;
#pragma omp simd
                for (long c = 0; c < channels; c++) {
                    float sum = 0;
#pragma GCC unroll 4
                    for (int k = 0; k < 4; k++) {
                        const float *line = map + ys[4 * row + k];
                        sum += wy[4 * row + k] * (w[0] * line[x[0] + c] + w[1] * line[x[1] + c] + w[2] * line[x[2] + c] + w[3] * line[x[3] + c]);
                    }
                    bins[BINS * row + column][c] = sum;
                }
            }
        for (long c = 0; c < channels; c++)
            for (int k = 0; k < BINS * BINS; k++) pooled[(i * channels + c) * BINS * BINS + k] = bins[k][c];
    }
    free(map);
}
