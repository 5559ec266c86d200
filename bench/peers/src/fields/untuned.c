#include "../kernel.h"

// All eight neighbours are loaded, and two are selected.
void canny(RANGE, long width, float low, float high, IN(float) gx, IN(float) gy, IN(float) magnitudes, OUT(u8) edges) {
    long w = width + 2;
    for (long y = lo; y < hi; y++) {
        long start = (y + 1) * w + 1;
        const float *m = magnitudes + start;
#pragma omp simd
        for (long x = 0; x < width; x++) {
            float dx = gx[start + x], dy = gy[start + x], across = fabsf(dx), down = fabsf(dy), here = m[x];
            int level = down <= 0.41421356f * across, upright = down >= 2.41421356f * across, falling = (dx > 0) == (dy > 0);
            float west = m[x - 1], north = m[x - w], north_west = m[x - w - 1], north_east = m[x - w + 1];
            float east = m[x + 1], south = m[x + w], south_east = m[x + w + 1], south_west = m[x + w - 1];
            float before = falling ? north_west : north_east, after = falling ? south_east : south_west;
            before = upright ? north : before, after = upright ? south : after;
            before = level ? west : before, after = level ? east : after;
            edges[y * width + x] = -((here > before) & (here >= after)) & ((-(here >= high) & 255) | (-(here >= low) & 128));
        }
    }
}

// A strip's differences are transposed; the last may repeat to fill it. Four rows of the matrix share each load.
void mahalanobis(RANGE, long dim, IN(float) inverse, IN(float) query, IN(float) vectors, OUT(float) distances) {
    enum { STRIP = 32 };
    _Alignas(64) float d[dim][STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float sums[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) {
            const float *vector = vectors + MIN(first + l, hi - 1) * dim;
            for (long j = 0; j < dim; j++) d[j][l] = vector[j] - query[j];
        }
        for (long i = 0; i < dim; i += 4) {
            _Alignas(64) float rows[4][STRIP] = {0};
            for (long j = 0; j < dim; j++) {
                const float *m = inverse + i * dim + j;
                float m0 = m[0], m1 = m[dim], m2 = m[2 * dim], m3 = m[3 * dim];
#pragma omp simd
                for (int l = 0; l < STRIP; l++) rows[0][l] += m0 * d[j][l], rows[1][l] += m1 * d[j][l], rows[2][l] += m2 * d[j][l], rows[3][l] += m3 * d[j][l];
            }
#pragma omp simd
            for (int l = 0; l < STRIP; l++) sums[l] += d[i][l] * rows[0][l] + d[i + 1][l] * rows[1][l] + d[i + 2][l] * rows[2][l] + d[i + 3][l] * rows[3][l];
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) distances[first + l] = sqrtf(sums[l]);
    }
}

// Eight sectors advance together, a word at a time, to hide the table's latency; the last may repeat to fill them.
void crc32c(RANGE, long size, IN(u32) table, IN(u8) data, OUT(u32) checksums) {
    enum { STRIP = 8 };
    for (long first = lo; first < hi; first += STRIP) {
        const u8 *sectors[STRIP];
        u32 crc[STRIP];
        for (int l = 0; l < STRIP; l++) sectors[l] = data + MIN(first + l, hi - 1) * size, crc[l] = ~0u;
        for (long at = 0; at < size; at += 4)
#pragma GCC unroll 8
            for (int l = 0; l < STRIP; l++) {
                u32 c;
                memcpy(&c, sectors[l] + at, 4);
                c ^= crc[l];
                for (int k = 0; k < 4; k++) c = table[c & 255] ^ c >> 8;
                crc[l] = c;
            }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) checksums[first + l] = ~crc[l];
    }
}

static inline long past_quote(const u8 *text, long at, long end) {
    const u8 *quote = memchr(text + at, '"', end - at);
    return quote ? quote - text + 1 : end;
}

// Skips one byte, and reads the digits that follow.
static inline i64 number(const u8 *text, long *at, long end) {
    i64 value = 0;
    for (++*at; *at < end && (u8)(text[*at] - '0') < 10; ++*at) value = 10 * value + (text[*at] - '0');
    return value;
}

void accesslog(RANGE, IN(int) offsets, IN(u8) text, OUT(int) statuses, OUT(i64) sizes) {
    for (long i = lo; i < hi; i++) {
        long end = offsets[i + 1], at = past_quote(text, past_quote(text, offsets[i], end), end);
        statuses[i] = number(text, &at, end);
        sizes[i] = number(text, &at, end);
    }
}

// A strip's groups are copied into a word each, whose bits are then spread over four pixels.
void raw10(RANGE, IN(u8) packed, OUT(u64) pixels) {
    enum { STRIP = 256 };
    _Alignas(64) u64 words[STRIP] = {0};
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma GCC unroll 8
        for (long k = 0; k < count - 1; k++) memcpy(words + k, packed + 5 * (first + k), 8);
        memcpy(words + count - 1, packed + 5 * (first + count - 1), 5);
#pragma omp simd
        for (long k = 0; k < count; k++) {
            u64 high = words[k] & 0xFFFFFFFF, low = words[k] >> 32 & 255;
            high = (high | high << 16) & 0x0000FFFF0000FFFF, high = (high | high << 8) & 0x00FF00FF00FF00FF;
            low |= low << 28, low |= low << 14;
            pixels[first + k] = high << 2 | (low & 0x0003000300030003);
        }
    }
}

// p and z are a row of each field, and n and s lead from it to the rows beside it.
static inline double jacobians(const double *p, const double *z, long n, long s, long w, long x, long e) {
    double j1 = (p[e] - p[w]) * (z[n + x] - z[s + x]) - (p[n + x] - p[s + x]) * (z[e] - z[w]);
    double j2 = p[e] * (z[n + e] - z[s + e]) - p[w] * (z[n + w] - z[s + w]) - p[n + x] * (z[n + e] - z[n + w]) + p[s + x] * (z[s + e] - z[s + w]);
    double j3 = z[n + x] * (p[n + e] - p[n + w]) - z[s + x] * (p[s + e] - p[s + w]) - z[e] * (p[n + e] - p[s + e]) + z[w] * (p[n + w] - p[s + w]);
    return j1 + j2 + j3;
}

void arakawa(RANGE, long n, double h, IN(double) psi, IN(double) zeta, OUT(double) jacobian) {
    double scale = 1 / (12 * h * h);
    for (long y = lo; y < hi; y++) {
        long north = ((y + 1) % n - y) * n, south = ((y + n - 1) % n - y) * n;
        const double *p = psi + y * n, *z = zeta + y * n;
        double *to = jacobian + y * n;
        to[0] = scale * jacobians(p, z, north, south, n - 1, 0, 1);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) to[x] = scale * jacobians(p, z, north, south, x - 1, x, x + 1);
        to[n - 1] = scale * jacobians(p, z, north, south, n - 2, n - 1, 0);
    }
}

// The peaks of four funds run ahead of their quotients; the last may repeat to fill them.
void drawdown(RANGE, long days, IN(double) values, OUT(double) losses) {
    enum { STRIP = 4 };
    _Alignas(64) double peaks[STRIP][(days + 7) & -8];
    for (long first = lo; first < hi; first += STRIP) {
        const double *funds[STRIP];
        double peak[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) funds[l] = values + MIN(first + l, hi - 1) * days;
        for (long t = 0; t < days; t++)
#pragma GCC unroll 4
            for (int l = 0; l < STRIP; l++) peaks[l][t] = peak[l] = MAX(peak[l], funds[l][t]);
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            double worst = 0;
#pragma omp simd reduction(max : worst)
            for (long t = 0; t < days; t++) {
                double loss = (peaks[l][t] - funds[l][t]) / peaks[l][t];
                worst = MAX(worst, loss);
            }
            losses[first + l] = worst;
        }
    }
}

typedef struct {
    double x, y, z, mass, side;
    i64 next;
} Cell;

// A strip of stars walks the tree together; the last may repeat to fill it. A star that takes a cell whole rests until the walk has left that cell.
void barneshut(RANGE, long count, double theta, double softening, IN(Cell) tree, IN(double) stars, OUT(double) accelerations) {
    enum { STRIP = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double at[3][STRIP], a[3][STRIP] = {0};
        _Alignas(64) i64 resume[STRIP] = {0};
        for (int l = 0; l < STRIP; l++)
            for (int k = 0; k < 3; k++) at[k][l] = stars[3 * MIN(first + l, hi - 1) + k];
        for (long i = 0; i < count;) {
            double x = tree[i].x, y = tree[i].y, z = tree[i].z, mass = tree[i].mass, area = tree[i].side * tree[i].side;
            i64 next = tree[i].next, opened = 0;
#pragma omp simd reduction(| : opened)
            for (int l = 0; l < STRIP; l++) {
                double dx = x - at[0][l], dy = y - at[1][l], dz = z - at[2][l], square = dx * dx + dy * dy + dz * dz;
                i64 awake = -(i64)(resume[l] <= i), near = -(i64)(area >= theta * theta * square), taken = awake & ~near;
                square += softening * softening;
                double pull = (taken ? mass : 0) / (square * sqrt(square));
                a[0][l] += pull * dx, a[1][l] += pull * dy, a[2][l] += pull * dz;
                resume[l] = MAX(resume[l], next & taken), opened |= awake & near;
            }
            i = opened ? i + 1 : next;
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 3; k++) accelerations[3 * (first + l) + k] = a[k][l];
    }
}

// Each projection is added to a whole row of the slice.
void backproject(RANGE, long n, long angles, long bins, IN(float) cosines, IN(float) sines, IN(float) sinogram, OUT(float) slice) {
    int width = n, middle = n / 2;
    float scale = M_PI / angles;
    for (long y = lo; y < hi; y++) {
        float *sums = slice + y * n;
        memset(sums, 0, n * sizeof(float));
        for (long a = 0; a < angles; a++) {
            const float *row = sinogram + a * bins;
            float cosine = cosines[a], offset = (y - middle) * sines[a] + bins / 2;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                float t = (x - middle) * cosine + offset;
                int bin = t;
                sums[x] += row[bin] + (t - bin) * (row[bin + 1] - row[bin]);
            }
        }
        for (long x = 0; x < n; x++) sums[x] *= scale;
    }
}
