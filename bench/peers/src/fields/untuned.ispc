#include "../kernel.h"

static inline i16 magnitude(i16 x) { return max(x, (i16)-x); }

// With only a left or only an upper neighbour, the prediction is that neighbour.
export void paeth(RANGE, uniform int stride, IN(u8) pix, OUT(u8) filtered) {
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) row = pix + (uniform i64)y * stride;
        OUT(u8) to = filtered + (uniform i64)y * stride;
        if (y == 0) {
            for (uniform int x = 0; x < 4; x++) to[x] = row[x];
            foreach (x = 4 ... stride) to[x] = row[x] - row[x - 4];
            continue;
        }
        IN(u8) above = row - stride;
        for (uniform int x = 0; x < 4; x++) to[x] = row[x] - above[x];
        foreach (x = 4 ... stride) {
            i16 a = row[x - 4], b = above[x], c = above[x - 4];
            i16 pa = magnitude(b - c), pb = magnitude(a - c), pc = magnitude(a + b - c - c);
            to[x] = row[x] - (u8)select(pa <= min(pb, pc), a, select(pb <= pc, b, c));
        }
    }
}

// The normals are transposed, so that the planes lie along the lanes. Four vectors share each load; the last may repeat to fill them.
export void hyperplanes(RANGE, uniform int dim, IN(float) normals, IN(float) vectors, OUT(u64) signatures) {
    OUT(float) columns = uniform new uniform float[64 * dim];
    for (uniform int k = 0; k < dim; k++)
        foreach (p = 0 ... 64) (columns + 64 * k)[p] = normals[p * dim + k];
    for (uniform int first = lo; first < hi; first += 4) {
        IN(float) v[4];
        uniform u64 found[4] = {0, 0, 0, 0};
        for (uniform int l = 0; l < 4; l++) v[l] = vectors + (uniform i64)min(first + l, hi - 1) * dim;
        for (uniform int p = 0; p < 64; p += programCount) {
            float dots[4] = {0, 0, 0, 0};
            for (uniform int k = 0; k < dim; k++) {
                float c = (columns + 64 * k + p)[programIndex];
#pragma unroll
                for (uniform int l = 0; l < 4; l++) dots[l] += v[l][k] * c;
            }
#pragma unroll
            for (uniform int l = 0; l < 4; l++) found[l] |= ((uniform u64)packmask(dots[l] > 0) & ~0ull >> (64 - programCount)) << p;
        }
        for (uniform int l = 0; l < min(4, hi - first); l++) signatures[first + l] = found[l];
    }
    delete[] columns;
}

static const uniform int CHUNK_WORDS = 256;
static const uniform int shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
static const uniform u32 sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

#define ROUND(r, mixed, word)                                           \
    for (uniform int i = 16 * r; i < 16 * r + 16; i++) {                \
        uniform int shift = shifts[4 * r + (i & 3)];                    \
        u32 sum = a + sines[i] + block[(word) & 15] + (mixed);          \
        a = d, d = c, c = b, b += sum << shift | sum >> (32 - shift);   \
    }

static inline void absorb(u32 state[4], const u32 block[16]) {
    u32 a = state[0], b = state[1], c = state[2], d = state[3];
#pragma unroll
    ROUND(0, d ^ (b & (c ^ d)), i)
#pragma unroll
    ROUND(1, c ^ (d & (b ^ c)), 5 * i + 1)
#pragma unroll
    ROUND(2, b ^ c ^ d, 3 * i + 5)
#pragma unroll
    ROUND(3, c ^ (b | ~d), 7 * i)
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

// Each lane has a chunk; the last may repeat to fill the gang. Their blocks are copied together and then transposed, in two steps of four.
export void md5(RANGE, IN(u32) data, OUT(u32) digests) {
    for (uniform int first = lo; first < hi; first += programCount) {
        u32 state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, block[16];
        uniform int rows[16 * programCount], quarters[4][4 * programCount];
        for (uniform int at = 0; at < CHUNK_WORDS; at += 16) {
            for (uniform int l = 0; l < programCount; l++)
                memcpy(rows + 16 * l, (void *uniform)(data + (uniform i64)min(first + l, hi - 1) * CHUNK_WORDS + at), 64);
            int w[4];
#pragma unroll
            for (uniform int g = 0; g < 4; g++) {
                aos_to_soa4(rows + 4 * g * programCount, &w[0], &w[1], &w[2], &w[3]);
#pragma unroll
                for (uniform int k = 0; k < 4; k++) quarters[k][g * programCount + programIndex] = w[k];
            }
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                aos_to_soa4(quarters[k], &w[0], &w[1], &w[2], &w[3]);
                block[k] = w[0], block[4 + k] = w[1], block[8 + k] = w[2], block[12 + k] = w[3];
            }
            absorb(state, block);
        }
        for (uniform int k = 0; k < 16; k++) block[k] = 0;
        block[0] = 0x80, block[14] = 32 * CHUNK_WORDS;
        absorb(state, block);
        int i = first + programIndex;
        if (i < hi)
            for (uniform int k = 0; k < 4; k++) digests[4 * i + k] = state[k];
    }
}

// A strip's letters are converted in one flat loop, with 255 for a bad one; the numbers are those of A a 0 + /.
// Each four are then joined as a word, and shuffles close the gaps between the groups' three bytes.
static const uniform int GROUPS = 512;
export void unbase64(RANGE, IN(u8) text, OUT(u8) data, OUT(double) total) {
    uniform u32 words[GROUPS];
    OUT(u8) bytes = (OUT(u8))&words[0];
    int malformed = 0;
    int source = min(4 * (int)programIndex / 3, programCount - 2), skipped = 8 * ((int)programIndex % 3);
    for (uniform int first = lo; first < hi; first += GROUPS) {
        uniform int count = min(GROUPS, hi - first);
        IN(u8) from = text + 4 * (uniform i64)first;
        OUT(u8) to = data + 3 * (uniform i64)first;
        foreach (k = 0 ... 4 * count) {
            u8 c = from[k];
            u8 upper = c - (u8)65, lower = c - (u8)97, digit = c - (u8)48;
            i8 value = select(c == (u8)43, (i8)62, select(c == (u8)47, (i8)63, (i8)-1));
            value = select(digit < (u8)10, (i8)(digit + (u8)52), value);
            bytes[k] = select(upper < (u8)26, (i8)upper, select(lower < (u8)26, (i8)(lower + (u8)26), value));
        }
        foreach (k = 0 ... count) {
            u32 w = words[k];
            bool bad = (w & 0x80808080) != 0;
            int group = (w << 2 & 0xFC) | (w >> 12 & 3) | (w << 4 & 0xF000) | (w >> 10 & 0xF00) | (w << 6 & 0xC00000) | (w >> 8 & 0x3F0000);
            words[k] = select(bad, (int)0, group), malformed += select(bad, (int)1, (int)0);
        }
        uniform int k = 0;
        for (; 3 * k + 4 * programCount <= 3 * count; k += programCount) { // the next store overwrites the last quarter
            int group = words[k + programIndex];
            ((OUT(int))(to + 3 * k))[programIndex] = shuffle(group, source) >> skipped | shuffle(group, source + 1) << (24 - skipped);
        }
        if (k + programCount <= count) {
            int group = words[k + programIndex];
            int joined = shuffle(group, source) >> skipped | shuffle(group, source + 1) << (24 - skipped);
            if (programIndex < programCount / 4 * 3) ((OUT(int))(to + 3 * k))[programIndex] = joined;
            k += programCount;
        }
        for (; k < count; k++) to[3 * k] = bytes[4 * k], to[3 * k + 1] = bytes[4 * k + 1], to[3 * k + 2] = bytes[4 * k + 2];
    }
    *total = reduce_add(malformed);
}

// A strip's bases are coded in one flat loop; the numbers are those of c g t. A product then collects each four codes into a byte.
static const uniform int PACKED = 64;
export void nucleotides(RANGE, IN(u8) bases, OUT(u8) packed) {
    uniform u32 words[8 * PACKED];
    OUT(i8) codes = (OUT(i8))&words[0];
    for (uniform int first = lo; first < hi; first += PACKED) {
        uniform int count = min(PACKED, hi - first);
        IN(u8) from = bases + 32 * (uniform i64)first;
        OUT(u8) to = packed + 8 * (uniform i64)first;
        foreach (k = 0 ... 32 * count) {
            u8 c = from[k] | (u8)32;
            codes[k] = select(c == (u8)99, (i8)1, select(c == (u8)103, (i8)2, select(c == (u8)116, (i8)3, (i8)0)));
        }
        foreach (k = 0 ... 8 * count) to[k] = words[k] * 0x01041040 >> 24;
    }
}

// Three rows of potentials are kept, so that each is computed once.
export void cahnhilliard(RANGE, uniform int n, uniform double dt, uniform double kappa, IN(double) now, OUT(double) next) {
    uniform int w = n + 4, padded = (n + 9) & -8;
    OUT(double) rows = uniform new uniform double[3 * padded];
    OUT(double) above = rows;
    OUT(double) middle = rows + padded;
    OUT(double) below = middle + padded;
    for (uniform int y = lo - 2; y < hi; y++) {
        OUT(double) oldest = above;
        above = middle, middle = below, below = oldest;
        IN(double) c = now + (uniform i64)(y + 3) * w + 1;
        foreach (x = 0 ... n + 2) below[x] = (c[x] * c[x] - 1) * c[x] - kappa * ((c[x - 1] + c[x + 1]) + (c[x - w] + c[x + w]) - 4 * c[x]);
        if (y < lo) continue;
        IN(double) from = now + (uniform i64)(y + 2) * w + 2;
        OUT(double) to = next + (uniform i64)(y + 2) * w + 2;
        foreach (x = 0 ... n) to[x] = from[x] + dt * ((middle[x] + middle[x + 2]) + (above[x + 1] + below[x + 1]) - 4 * middle[x + 1]);
    }
    delete[] rows;
}

// Each lane has a bird, and all meet one other at a time. A bird is at no distance from itself, which adds nothing.
export void boids(RANGE, uniform int count, IN(float) flock, OUT(float) next) {
    foreach (i = lo ... hi) {
        float x = flock[4 * i], y = flock[4 * i + 1], away_x = 0, away_y = 0, sum_x = 0, sum_y = 0, sum_vx = 0, sum_vy = 0, seen = 0;
        for (uniform int j = 0; j < count; j++) {
            IN(float) other = flock + 4 * j;
            float dx = other[0] - x, dy = other[1] - y;
            float square = dx * dx + dy * dy;
            bool close = square < 64;
            bool visible = and(!close, square < 1600.0f);
            away_x = select(close, away_x - dx, away_x), away_y = select(close, away_y - dy, away_y);
            sum_x = select(visible, sum_x + dx, sum_x), sum_y = select(visible, sum_y + dy, sum_y), seen = select(visible, seen + 1, seen);
            sum_vx = select(visible, sum_vx + other[2], sum_vx), sum_vy = select(visible, sum_vy + other[3], sum_vy);
        }
        float old_vx = flock[4 * i + 2], old_vy = flock[4 * i + 3];
        float vx = old_vx + 0.05f * away_x, vy = old_vy + 0.05f * away_y;
        if (seen > 0) {
            float share = 1 / seen;
            vx += 0.005f * sum_x * share + 0.05f * (sum_vx * share - old_vx);
            vy += 0.005f * sum_y * share + 0.05f * (sum_vy * share - old_vy);
        }
        float scale = 6 / max(sqrt(vx * vx + vy * vy), 6.0f);
        vx *= scale, vy *= scale;
        next[4 * i] = x + vx, next[4 * i + 1] = y + vy, next[4 * i + 2] = vx, next[4 * i + 3] = vy;
    }
}

// Each pass runs along the rows, with the sums of the block's features in arrays.
export void batchnorm(RANGE, uniform int samples, uniform int features, IN(float) gamma, IN(float) beta, IN(float) src, OUT(float) out) {
    uniform int count = hi - lo;
    OUT(float) means = uniform new uniform float[2 * count];
    OUT(float) scales = means + count;
    gamma += lo, beta += lo, src += lo, out += lo;
    foreach (k = 0 ... 2 * count) means[k] = 0;
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) means[k] += (src + s * features)[k];
    foreach (k = 0 ... count) means[k] /= samples;
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) {
            float d = (src + s * features)[k] - means[k];
            scales[k] += d * d;
        }
    foreach (k = 0 ... count) scales[k] = gamma[k] / sqrt(scales[k] / samples + 1e-5f);
    for (uniform i64 s = 0; s < samples; s++)
        foreach (k = 0 ... count) (out + s * features)[k] = ((src + s * features)[k] - means[k]) * scales[k] + beta[k];
    delete[] means;
}

static const uniform int HALF = 128, LAYERS = 7;
static const uniform u16 PRIME = 3329;

static inline u16 reduce_once(u16 x) { return min(x, (u16)(x - PRIME)); }

// Each layer pairs the two halves and interleaves its results, so that all have whole vectors; one more interleaving restores the order.
// A product is reduced by its root's quotient, which is computed once.
export void ntt(RANGE, IN(u16) zetas, IN(u16) polynomials, OUT(u32) transforms) {
    uniform u16 roots[LAYERS][HALF], quotients[LAYERS][HALF];
    uniform u32 work[2][HALF];
    for (uniform int s = 0; s < LAYERS; s++)
        for (uniform int j = 0; j < HALF; j++) {
            uniform u32 root = zetas[(1l << s) + (j & ((1l << s) - 1))];
            roots[s][j] = root, quotients[s][j] = (root << 16) / PRIME;
        }
    for (uniform i64 i = lo; i < hi; i++) {
        IN(u16) from = polynomials + i * 2 * HALF;
        for (uniform int s = 0; s < LAYERS; s++) {
            OUT(u32) to = work[s & 1];
            foreach (j = 0 ... HALF) {
                u16 a = from[j], b = from[HALF + j];
                u16 quotient = (u32)b * (u32)quotients[s][j] >> 16;
                u16 t = reduce_once(b * roots[s][j] - quotient * PRIME);
                to[j] = (u32)reduce_once(a + t) | (u32)reduce_once(a + PRIME - t) << 16;
            }
            from = (IN(u16))to;
        }
        foreach (j = 0 ... HALF) (transforms + i * HALF)[j] = (u32)from[j] | (u32)from[HALF + j] << 16;
    }
}
