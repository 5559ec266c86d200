#include "../kernel.h"

static inline i16 magnitude(i16 x) { return abs(x); }

// With only a left or only an upper neighbour, the prediction is that neighbour.
void paeth(RANGE, long stride, IN(u8) pix, OUT(u8) filtered) {
    for (long y = lo; y < hi; y++) {
        const u8 *row = pix + y * stride;
        u8 *to = filtered + y * stride;
        if (y == 0) {
            memcpy(to, row, 4);
            for (long x = 4; x < stride; x++) to[x] = row[x] - row[x - 4];
            continue;
        }
        const u8 *above = row - stride;
        for (int x = 0; x < 4; x++) to[x] = row[x] - above[x];
#pragma omp simd
        for (long x = 4; x < stride; x++) {
            i16 a = row[x - 4], b = above[x], c = above[x - 4];
            i16 pa = magnitude(b - c), pb = magnitude(a - c), pc = magnitude(a + b - 2 * c);
            i16 take_b = -(pb <= pc), take_a = -((pa <= pb) & (pa <= pc)), other = c ^ ((b ^ c) & take_b);
            to[x] = row[x] - (other ^ ((a ^ other) & take_a));
        }
    }
}

// The normals are transposed, so that the planes lie along the lanes. Four vectors share each load; the last may repeat to fill them.
void hyperplanes(RANGE, long dim, IN(float) normals, IN(float) vectors, OUT(u64) signatures) {
    enum { STRIP = 4 };
    _Alignas(64) float columns[dim][64];
    for (int p = 0; p < 64; p++)
        for (long k = 0; k < dim; k++) columns[k][p] = normals[p * dim + k];
    for (long first = lo; first < hi; first += STRIP) {
        const float *v[STRIP];
        _Alignas(64) float dots[STRIP][64] = {0};
        for (int l = 0; l < STRIP; l++) v[l] = vectors + MIN(first + l, hi - 1) * dim;
        for (long k = 0; k < dim; k++) {
            float v0 = v[0][k], v1 = v[1][k], v2 = v[2][k], v3 = v[3][k];
#pragma omp simd
            for (int p = 0; p < 64; p++) {
                float c = columns[k][p];
                dots[0][p] += v0 * c, dots[1][p] += v1 * c, dots[2][p] += v2 * c, dots[3][p] += v3 * c;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            u32 low = 0, high = 0;
#pragma omp simd reduction(| : low, high)
            for (int p = 0; p < 32; p++) low |= (u32)(dots[l][p] > 0) << p, high |= (u32)(dots[l][32 + p] > 0) << p;
            signatures[first + l] = (u64)high << 32 | low;
        }
    }
}

enum { CHUNK = 1024, CHUNKS = 32 };
static const int shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
static const u32 sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void absorb(u32 (*restrict state)[CHUNKS], u32 (*restrict block)[CHUNKS]) {
    _Alignas(64) u32 v[4][CHUNKS];
    memcpy(v, state, sizeof v);
#pragma GCC unroll 64
    for (int i = 0; i < 64; i++) {
        int g = (i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i) & 15, shift = shifts[i / 16 * 4 + i % 4];
#pragma omp simd
        for (int l = 0; l < CHUNKS; l++) {
            u32 b = v[(1 - i) & 3][l], c = v[(2 - i) & 3][l], d = v[(3 - i) & 3][l];
            u32 f = i < 16 ? d ^ (b & (c ^ d)) : i < 32 ? c ^ (d & (b ^ c)) : i < 48 ? b ^ c ^ d : c ^ (b | ~d);
            u32 sum = v[-i & 3][l] + sines[i] + block[g][l] + f;
            v[-i & 3][l] = b + (sum << shift | sum >> (32 - shift));
        }
    }
    for (int k = 0; k < 4; k++)
        for (int l = 0; l < CHUNKS; l++) state[k][l] += v[k][l];
}

// A strip of chunks advances together; the last may repeat to fill it. Their blocks are copied together and then transposed.
void md5(RANGE, IN(u8) data, OUT(u32) digests) {
    for (long first = lo; first < hi; first += CHUNKS) {
        _Alignas(64) u32 state[4][CHUNKS], rows[CHUNKS][16], block[16][CHUNKS];
        for (int l = 0; l < CHUNKS; l++) state[0][l] = 0x67452301, state[1][l] = 0xefcdab89, state[2][l] = 0x98badcfe, state[3][l] = 0x10325476;
        for (int at = 0; at < CHUNK; at += 64) {
            for (int l = 0; l < CHUNKS; l++) memcpy(rows[l], data + MIN(first + l, hi - 1) * CHUNK + at, 64);
            for (int l = 0; l < CHUNKS; l++)
#pragma GCC unroll 16
                for (int k = 0; k < 16; k++) block[k][l] = rows[l][k];
            absorb(state, block);
        }
        memset(block, 0, sizeof block);
        for (int l = 0; l < CHUNKS; l++) block[0][l] = 0x80, block[14][l] = 8 * CHUNK;
        absorb(state, block);
        for (int l = 0; l < MIN(CHUNKS, hi - first); l++)
            for (int k = 0; k < 4; k++) digests[4 * (first + l) + k] = state[k][l];
    }
}

static inline u8 where(int condition, u8 value) { return (u8)-condition & value; }

// A strip's letters are converted in one flat loop, with 255 for a bad one. Each four are then joined as a word.
void unbase64(RANGE, IN(u8) text, OUT(u8) data, OUT(double) total) {
    enum { STRIP = 512 };
    _Alignas(64) union { u8 bytes[4 * STRIP]; u32 words[STRIP]; } s;
    int malformed = 0;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 4 * count; k++) {
            u8 c = text[4 * first + k], upper = c - 'A', lower = c - 'a', digit = c - '0';
            s.bytes[k] = (where(upper < 26, upper + 1) | where(lower < 26, lower + 27) | where(digit < 10, digit + 53) | where(c == '+', 63) | where(c == '/', 64)) - 1;
        }
#pragma omp simd reduction(+ : malformed)
        for (long k = 0; k < count; k++) {
            u32 w = s.words[k], bad = (w & 0x80808080) != 0, pairs = (w & 0x3F003F) << 6 | (w >> 8 & 0x3F003F);
            s.words[k] = ((pairs & 0xFFF) << 12 | pairs >> 16) & (bad - 1), malformed += bad;
        }
        u8 *to = data + 3 * first;
#pragma omp simd
        for (long k = 0; k < count; k++) to[3 * k] = s.bytes[4 * k + 2], to[3 * k + 1] = s.bytes[4 * k + 1], to[3 * k + 2] = s.bytes[4 * k];
    }
    *total = malformed;
}

// A strip's bases are coded in one flat loop. A product then collects each four codes into a byte.
void nucleotides(RANGE, IN(u8) bases, OUT(u8) packed) {
    enum { STRIP = 64 };
    _Alignas(64) union { u8 bytes[32 * STRIP]; u32 words[8 * STRIP]; } codes;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 32 * count; k++) {
            u8 c = bases[32 * first + k] | 32;
            codes.bytes[k] = where(c == 'c', 1) | where(c == 'g', 2) | where(c == 't', 3);
        }
#pragma omp simd
        for (long k = 0; k < 8 * count; k++) packed[8 * first + k] = codes.words[k] * 0x01041040 >> 24;
    }
}

// Three rows of potentials are kept, so that each is computed once.
void cahnhilliard(RANGE, long n, double dt, double kappa, IN(double) now, OUT(double) next) {
    long w = n + 4;
    _Alignas(64) double rows[3][(n + 9) & -8];
    double *above = rows[0], *middle = rows[1], *below = rows[2];
    for (long y = lo - 2; y < hi; y++) {
        double *oldest = above;
        above = middle, middle = below, below = oldest;
        const double *c = now + (y + 3) * w + 1;
#pragma omp simd
        for (long x = 0; x < n + 2; x++) below[x] = (c[x] * c[x] - 1) * c[x] - kappa * ((c[x - 1] + c[x + 1]) + (c[x - w] + c[x + w]) - 4 * c[x]);
        if (y < lo) continue;
        long i = (y + 2) * w + 2;
#pragma omp simd
        for (long x = 0; x < n; x++) next[i + x] = now[i + x] + dt * ((middle[x] + middle[x + 2]) + (above[x + 1] + below[x + 1]) - 4 * middle[x + 1]);
    }
}

// A strip of birds meets one other at a time; the last may repeat to fill it. A bird is at no distance from itself, which adds nothing.
void boids(RANGE, long count, IN(float) flock, OUT(float) next) {
    enum { STRIP = 32 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float x[STRIP], y[STRIP], away_x[STRIP] = {0}, away_y[STRIP] = {0}, seen[STRIP] = {0};
        _Alignas(64) float sum_x[STRIP] = {0}, sum_y[STRIP] = {0}, sum_vx[STRIP] = {0}, sum_vy[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) x[l] = flock[4 * MIN(first + l, hi - 1)], y[l] = flock[4 * MIN(first + l, hi - 1) + 1];
        for (long j = 0; j < count; j++) {
            float ox = flock[4 * j], oy = flock[4 * j + 1], vx = flock[4 * j + 2], vy = flock[4 * j + 3];
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                float dx = ox - x[l], dy = oy - y[l], square = dx * dx + dy * dy;
                float close = square < 64 ? 1.0f : 0.0f, visible = (square >= 64) & (square < 1600) ? 1.0f : 0.0f;
                away_x[l] -= close * dx, away_y[l] -= close * dy, seen[l] += visible;
                sum_x[l] += visible * dx, sum_y[l] += visible * dy, sum_vx[l] += visible * vx, sum_vy[l] += visible * vy;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            const float *b = flock + 4 * (first + l);
            float vx = b[2] + 0.05f * away_x[l], vy = b[3] + 0.05f * away_y[l], *to = next + 4 * (first + l);
            if (seen[l] > 0) {
                float share = 1 / seen[l];
                vx += 0.005f * sum_x[l] * share + 0.05f * (sum_vx[l] * share - b[2]);
                vy += 0.005f * sum_y[l] * share + 0.05f * (sum_vy[l] * share - b[3]);
            }
            float speed = sqrtf(vx * vx + vy * vy), scale = 6 / MAX(speed, 6);
            vx *= scale, vy *= scale;
            to[0] = b[0] + vx, to[1] = b[1] + vy, to[2] = vx, to[3] = vy;
        }
    }
}

// Each pass runs along the rows, with the sums of the block's features in arrays.
void batchnorm(RANGE, long samples, long features, IN(float) gamma, IN(float) beta, IN(float) in, OUT(float) out) {
    long count = hi - lo;
    if (count <= 0) return;
    _Alignas(64) float means[count], scales[count];
    gamma += lo, beta += lo, in += lo, out += lo;
    for (long k = 0; k < count; k++) means[k] = scales[k] = 0;
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) means[k] += in[s * features + k];
    for (long k = 0; k < count; k++) means[k] /= samples;
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) {
            float d = in[s * features + k] - means[k];
            scales[k] += d * d;
        }
    for (long k = 0; k < count; k++) scales[k] = gamma[k] / sqrtf(scales[k] / samples + 1e-5f);
    for (long s = 0; s < samples; s++)
#pragma omp simd
        for (long k = 0; k < count; k++) out[s * features + k] = (in[s * features + k] - means[k]) * scales[k] + beta[k];
}

enum { HALF = 128, LAYERS = 7, PRIME = 3329 };

static inline u16 reduce_once(u16 x) {
    u16 less = x - PRIME;
    return MIN(x, less);
}

// Each layer pairs the two halves and interleaves its results, so that all have whole vectors; one more interleaving restores the order.
// A product is reduced by its root's quotient, which is computed once.
void ntt(RANGE, IN(u16) zetas, IN(u16) polynomials, OUT(u16) transforms) {
    _Alignas(64) u16 roots[LAYERS][HALF], quotients[LAYERS][HALF], work[2][2 * HALF];
    for (int s = 0; s < LAYERS; s++)
        for (int j = 0; j < HALF; j++) roots[s][j] = zetas[(1 << s) + (j & ((1 << s) - 1))], quotients[s][j] = ((u32)roots[s][j] << 16) / PRIME;
    for (long i = lo; i < hi; i++) {
        const u16 *from = polynomials + i * 2 * HALF;
        for (int s = 0; s < LAYERS; s++) {
            u16 *to = work[s & 1];
#pragma omp simd
            for (long j = 0; j < HALF; j++) {
                u16 a = from[j], b = from[HALF + j], quotient = (u32)b * quotients[s][j] >> 16, t = reduce_once(b * roots[s][j] - quotient * PRIME);
                to[2 * j] = reduce_once(a + t), to[2 * j + 1] = reduce_once(a + PRIME - t);
            }
            from = to;
        }
        u16 *to = transforms + i * 2 * HALF;
#pragma omp simd
        for (long j = 0; j < HALF; j++) to[2 * j] = from[j], to[2 * j + 1] = from[HALF + j];
    }
}
