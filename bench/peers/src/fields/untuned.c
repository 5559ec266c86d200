#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double atan2(double, double);
#endif

// Pixels are loaded as words. Two neighbouring windows share the sums of a column of words.
void ssim(RANGE, long width, IN(u32) first, IN(u32) second, OUT(float) out) {
    const float c1 = 6.5025f * 4096, c2 = 58.5225f * 4096;
    long words = width / 4;
    _Alignas(64) int sum_a[words], sum_b[words], squares[words], products[words];
    for (long y = lo; y < hi; y++) {
#pragma omp simd
        for (long x = 0; x < words; x++) {
            u32 sa = 0, sb = 0, square = 0, product = 0;
#pragma GCC unroll 8
            for (int r = 0; r < 8; r++) {
                u32 p = first[(4 * y + r) * words + x], q = second[(4 * y + r) * words + x];
                sa += (p & 0xFF00FF) + (p >> 8 & 0xFF00FF), sb += (q & 0xFF00FF) + (q >> 8 & 0xFF00FF);
#pragma GCC unroll 4
                for (int s = 0; s < 32; s += 8) {
                    u32 a = p >> s & 255, b = q >> s & 255;
                    square += a * a + b * b, product += a * b;
                }
            }
            sum_a[x] = (sa & 0xFFFF) + (sa >> 16), sum_b[x] = (sb & 0xFFFF) + (sb >> 16), squares[x] = square, products[x] = product;
        }
        for (long x = 0; x < words - 1; x++) {
            int a = sum_a[x] + sum_a[x + 1], b = sum_b[x] + sum_b[x + 1], means = a * a + b * b;
            int variances = 64 * (squares[x] + squares[x + 1]) - means, covariance = 64 * (products[x] + products[x + 1]) - a * b;
            out[y * (words - 1) + x] = (2 * a * b + c1) * (2 * covariance + c2) / ((means + c1) * (variances + c2));
        }
    }
}

// A candidate's counts are loaded as two words.
void bm25(RANGE, float mean_length, IN(float) idf, IN(u32) counts, IN(int) lengths, OUT(float) scores) {
    float slope = 1.2f * 0.75f / mean_length;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float norm = 1.2f * 0.25f + slope * lengths[i], score = 0;
#pragma GCC unroll 8
        for (int t = 0; t < 8; t++) {
            float tf = (int)(counts[2 * i + t / 4] >> t % 4 * 8 & 255);
            score += idf[t] * tf / (tf + norm);
        }
        scores[i] = 2.2f * score;
    }
}

// A strip of keys advances until all have left the buckets, which stay in doubles. The last may repeat to fill one.
void jumphash(RANGE, long buckets, IN(u64) keys, OUT(int) out) {
    enum { STRIP = 16 };
    double limit = buckets;
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) u64 key[STRIP];
        _Alignas(64) double bucket[STRIP], next[STRIP];
        for (int l = 0; l < STRIP; l++) key[l] = keys[MIN(i + l, hi - 1)], bucket[l] = next[l] = 0;
        for (long any = 1; any;) {
            any = 0;
#pragma GCC unroll 1
            for (int l = 0; l < STRIP; l++) {
                key[l] = key[l] * 2862933555777941757 + 1;
                double jump = trunc((next[l] + 1) * (0x1p31 / ((int)(key[l] >> 33) + 1.0))), before = bucket[l];
                bucket[l] = jump < limit ? jump : before, next[l] = jump, any |= jump < limit;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) out[i + l] = bucket[l];
    }
}

// A strip of bytes is compared at once, and only commas and quotes are visited. It may pass the end of the text, which the harness pads.
void csv(RANGE, long columns, IN(int) offsets, IN(u8) text, OUT(int) ends, OUT(int) counts) {
    enum { STRIP = 32 };
    u32 bit[STRIP];
    for (int l = 0; l < STRIP; l++) bit[l] = 1u << l;
    for (long i = lo; i < hi; i++) {
        const u8 *record = text + offsets[i];
        int length = offsets[i + 1] - offsets[i], field = 0, quoted = 0, *row = ends + i * columns;
        for (long first = 0; first < length; first += STRIP) {
            u32 marks = 0;
#pragma GCC unroll 1
            for (int l = 0; l < STRIP; l++) marks |= bit[l] & -(u32)((record[first + l] == ',') | (record[first + l] == '"'));
            for (marks &= (1ull << MIN(length - first, STRIP)) - 1; marks; marks &= marks - 1) {
                int at = first + __builtin_ctz(marks), quote = record[at] == '"';
                if (field < columns) row[field] = at;
                quoted ^= quote, field += !(quoted | quote);
            }
        }
        if (field < columns) row[field] = length;
        counts[i] = field + 1;
    }
}

// A block's rows are loaded as words. The inverse of the span gives exact quotients of such small numbers.
void bc4(RANGE, long width, IN(u32) plane, OUT(u32) blocks) {
    long side = width / 4;
    for (long y = lo; y < hi; y++)
#pragma omp simd
        for (long x = 0; x < side; x++) {
            int least = 255, greatest = 0;
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++) {
                int v = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255;
                least = MIN(least, v), greatest = MAX(greatest, v);
            }
            int span = MAX(greatest - least, 1);
            float inverse = 1.0f / span, scale = 7 * inverse, start = ((span >> 1) - 7 * least + 0.5f) * inverse;
            u32 low = 0, high = 0;
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++) {
                int v = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255, level = v * scale + start;
                u32 code = 0x02345671 >> 4 * level & 7;
                if (i < 8) low |= code << 3 * i;
                else high |= code << 3 * (i - 8);
            }
            blocks[2 * (y * side + x)] = greatest | least << 8 | low << 16, blocks[2 * (y * side + x) + 1] = low >> 16 | high << 8;
        }
}

static inline double square(double x) { return x * x; }

// Each face is computed once, for both of its cells.
void weno(RANGE, double courant, IN(double) u, OUT(double) next) {
    enum { STRIP = 512 };
    _Alignas(64) double faces[STRIP];
    for (long first = lo; first < hi; first += STRIP - 1) {
        long count = MIN(STRIP - 1, hi - first);
        const double *v = u + first;
#pragma omp simd
        for (long l = 0; l < count + 1; l++) {
            double a = v[l], b = v[l + 1], c = v[l + 2], d = v[l + 3], e = v[l + 4];
            double w0 = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
            double w1 = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
            double w2 = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
            faces[l] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
        }
        for (long l = 0; l < count; l++) next[first + l] = v[l + 3] - courant * (faces[l + 1] - faces[l]);
    }
}

typedef struct {
    double forward, strike, years;
} Contract;

// Invariant factors are computed once, and the power comes from the two logarithms.
void sabr(RANGE, double alpha, double beta, double rho, double nu, IN(Contract) contracts, OUT(double) volatilities) {
    double ratio = nu / alpha, inverse = 1 / (1 - rho);
    double d2 = square(1 - beta) / 24, d1 = rho * beta * nu / 4, d0 = (2 - 3 * rho * rho) * nu * nu / 24;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double f = log(contracts[i].forward), k = log(contracts[i].strike), level = exp((1 - beta) / 2 * (f + k));
        double z = ratio * level * (f - k), x = log((sqrt(1 - 2 * rho * z + z * z) + z - rho) * inverse);
        double skew = square((1 - beta) * (f - k)), base = alpha / level, drift = (d2 * base + d1) * base + d0;
        double above = fabs(z) > 1e-6 ? z : 1, below = fabs(z) > 1e-6 ? x : 1;
        volatilities[i] = base * above * (1 + drift * contracts[i].years) / (below * (1 + skew * (1.0 / 24 + skew * (1.0 / 1920))));
    }
}

#define BOND(k, axis) (atoms[3 * chains[4 * i + k + 1] + axis] - atoms[3 * chains[4 * i + k] + axis])
void dihedrals(RANGE, IN(double) atoms, IN(int) chains, OUT(double) angles) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double ax = BOND(0, 0), ay = BOND(0, 1), az = BOND(0, 2), bx = BOND(1, 0), by = BOND(1, 1), bz = BOND(1, 2);
        double cx = BOND(2, 0), cy = BOND(2, 1), cz = BOND(2, 2);
        double nx = by * cz - bz * cy, ny = bz * cx - bx * cz, nz = bx * cy - by * cx;
        angles[i] = atan2(sqrt(bx * bx + by * by + bz * bz) * (ax * nx + ay * ny + az * nz),
                          (ay * bz - az * by) * nx + (az * bx - ax * bz) * ny + (ax * by - ay * bx) * nz);
    }
}

static inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

void lstm(RANGE, long units, IN(float) gates, IN(float) cells, OUT(float) next_cells, OUT(float) hidden) {
    for (long y = lo; y < hi; y++) {
        const float *row = gates + y * 4 * units;
#pragma omp simd
        for (long x = 0; x < units; x++) {
            float cell = sigmoid(row[units + x]) * cells[y * units + x] + sigmoid(row[x]) * tanhf(row[2 * units + x]);
            next_cells[y * units + x] = cell, hidden[y * units + x] = sigmoid(row[3 * units + x]) * tanhf(cell);
        }
    }
}

static inline float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float slope(int hash, float x, float y) { return (hash & 1 ? -x : x) + (hash & 2 ? -y : y); }

// Each octave runs along a whole row, whose cells' four hashes are first joined, so that one gather brings them.
void perlin(RANGE, int width, long octaves, float frequency, IN(u8) table, OUT(float) heights) {
    int corners[256];
    for (long j = lo; j < hi; j++) {
        float *out = heights + j * width, scale = frequency, amplitude = 1;
        memset(out, 0, width * sizeof *out);
        for (long o = 0; o < octaves; o++, scale *= 2, amplitude /= 2) {
            float top = floorf(j * scale), y = j * scale - top, v = fade(y);
            const u8 *row = table + ((int)top & 255);
            for (int c = 0; c <= MIN((int)(width * scale), 255); c++)
                corners[c] = row[table[c]] | row[table[c] + 1] << 8 | row[table[c + 1]] << 16 | (u32)row[table[c + 1] + 1] << 24;
#pragma omp simd
            for (int i = 0; i < width; i++) {
                int left = i * scale, h = corners[left & 255];
                float x = i * scale - left, u = fade(x);
                out[i] += amplitude * lerp(lerp(slope(h, x, y), slope(h >> 16, x - 1, y), u), lerp(slope(h >> 8, x, y - 1), slope(h >> 24, x - 1, y - 1), u), v);
            }
        }
    }
}
