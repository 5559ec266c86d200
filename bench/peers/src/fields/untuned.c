#include "../kernel.h"

// A strip's cells are found in vectors. Two neighbours along red then lie in one vector of eight numbers, of which two are spare.
void lut3d(RANGE, long size, IN(float) cube, IN(u32) in, OUT(u32) out) {
    enum { STRIP = 64 };
    const long row = 3 * size, plane = row * size;
    const int last = size - 2, side = size;
    const float scale = (size - 1) / 255.0f;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float tr[STRIP], tg[STRIP], tb[STRIP], ends[8 * STRIP];
        _Alignas(64) int cells[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            int pixel = in[first + l];
            float x = (pixel & 255) * scale, y = (pixel >> 8 & 255) * scale, z = (pixel >> 16 & 255) * scale;
            int r = MIN((int)x, last), g = MIN((int)y, last), b = MIN((int)z, last);
            tr[l] = x - r, tg[l] = y - g, tb[l] = z - b, cells[l] = 3 * ((b * side + g) * side + r);
        }
        for (long l = 0; l < n; l++) {
            const float *near = cube + cells[l], *far = near + plane;
            float green = tg[l], blue = tb[l];
#pragma omp simd
            for (int k = 0; k < 8; k++) {
                float low = near[k] + (near[row + k] - near[k]) * green, high = far[k] + (far[row + k] - far[k]) * green;
                ends[8 * l + k] = low + (high - low) * blue;
            }
        }
#pragma omp simd
        for (long l = 0; l < n; l++) {
            u32 pixel = in[first + l] & 0xFF000000;
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) pixel |= (int)((ends[8 * l + k] + (ends[8 * l + k + 3] - ends[8 * l + k]) * tr[l]) * 255 + 0.5f) << 8 * k;
            out[first + l] = pixel;
        }
    }
}

// Each lane has a histogram of a strip; the last may repeat to fill it. Tiles of 16 bins are copied together, which gcc transposes by shuffles.
void earthmover(RANGE, long bins, IN(float) query, IN(float) histograms, OUT(float) distances) {
    enum { STRIP = 16, TILE = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float carried[STRIP] = {0}, work[STRIP] = {0}, tile[STRIP * TILE];
        long n = MIN(STRIP, hi - first);
        for (long b = 0; b < bins; b += TILE) {
            for (long l = 0; l < STRIP; l++)
#pragma omp simd
                for (int k = 0; k < TILE; k++) tile[TILE * l + k] = histograms[(first + MIN(l, n - 1)) * bins + b + k] - query[b + k];
#pragma omp simd
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 16
                for (int k = 0; k < TILE; k++) carried[l] += tile[TILE * l + k], work[l] += fabsf(carried[l]);
        }
        for (long l = 0; l < n; l++) distances[first + l] = work[l];
    }
}

typedef struct {
    int key, row;
} Slot;

// All of a strip's keys take a probe, and those that must go on are copied together, without a branch.
void hashjoin(RANGE, long size, IN(Slot) table, IN(int) keys, OUT(int) rows) {
    enum { STRIP = 1024 };
    const u32 mask = size - 1;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u32 homes[STRIP], pending[STRIP];
        _Alignas(64) Slot seen[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            u32 h = keys[first + l] * 0x9E3779B1u;
            homes[l] = h ^ h >> 15, pending[l] = l;
        }
        for (u32 step = 0; n > 0; step++) {
            for (long k = 0; k < n; k++) seen[k] = table[(homes[pending[k]] + step) & mask];
            long left = 0;
            for (long k = 0; k < n; k++) {
                long l = pending[k];
                rows[first + l] = seen[k].row, pending[left] = l;
                left += (seen[k].row >= 0) & (seen[k].key != keys[first + l]);
            }
            n = left;
        }
    }
}

static inline u64 word_at(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

static inline void widen(OUT(u16) to, IN(u8) from) {
#pragma omp simd
    for (int k = 0; k < 16; k++) to[k] = from[k];
}

static inline int is_ascii(const u8 *s) { return !((word_at(s) | word_at(s + 8)) & 0x8080808080808080); }

// Sixteen bytes of ASCII are widened together. A string's last ones may overlap those before.
void toutf16(RANGE, IN(int) offsets, IN(u8) text, OUT(u16) units, OUT(int) lengths) {
    for (long i = lo; i < hi; i++) {
        const u8 *start = text + offsets[i], *s = start, *end = text + offsets[i + 1];
        u16 *out = units + offsets[i];
        while (s < end) {
            long left = end - s;
            if (left >= 16 && is_ascii(s)) {
                widen(out, s), s += 16, out += 16;
                continue;
            }
            if (left < 16 && end - start >= 16 && is_ascii(end - 16)) {
                out += left, widen(out - 16, end - 16);
                break;
            }
            for (const u8 *stop = MIN(s + 16, end); s < stop;) {
                u32 w = word_at(s), c;
                if (!(w & 0x80)) *out++ = *s++;
                else if ((w & 0xC0E0) == 0x80C0 && end - s >= 2 && (c = (w & 31) << 6 | (w >> 8 & 63)) >= 0x80) *out++ = c, s += 2;
                else if ((w & 0xC0C0F0) == 0x8080E0 && end - s >= 3 && (c = (w & 15) << 12 | (w >> 2 & 0xFC0) | (w >> 16 & 63)) >= 0x800 && c >> 11 != 27)
                    *out++ = c, s += 3;
                else if ((w & 0xC0C0C0F8) == 0x808080F0 && end - s >= 4 &&
                         (c = ((w & 7) << 18 | (w << 4 & 0x3F000) | (w >> 10 & 0xFC0) | (w >> 24 & 63)) - 0x10000) < 0x100000)
                    *out++ = 0xD800 | c >> 10, *out++ = 0xDC00 | (c & 1023), s += 4;
                else *out++ = 0xFFFD, s++;
            }
        }
        lengths[i] = out - (units + offsets[i]);
    }
}

// Every row takes the next value, and a second loop clears the nulls in vectors.
void nulls(RANGE, IN(int) starts, IN(u32) valid, IN(int) values, OUT(int) column) {
    enum { WORDS = 1024 / 32 };
    for (long page = lo; page < hi; page++) {
        const int *next = values + starts[page];
        for (long w = page * WORDS; w < (page + 1) * WORDS; w++) {
            u32 bits = valid[w];
            int *out = column + 32 * w;
#pragma GCC unroll 32
            for (int k = 0; k < 32; k++) out[k] = next[__builtin_popcount(bits & ((1u << k) - 1))];
            next += __builtin_popcount(bits);
        }
        for (long w = page * WORDS; w < (page + 1) * WORDS; w++)
#pragma omp simd
            for (int k = 0; k < 32; k++) column[32 * w + k] &= -(valid[w] >> k & 1);
    }
}

static inline i8 metropolis(i8 spin, i8 around, u8 turn, float random, float likely, float unlikely) {
    i8 aligned = spin < 0 ? -around : around;
    u8 flips = (aligned <= 0) | ((aligned == 2) & (random < likely)) | (random < unlikely);
    return flips & turn ? -spin : spin;
}

// Only two costs are above zero, so their chances are computed once. Both colours are computed, and one may flip.
void ising(RANGE, long n, long colour, float beta, IN(float) random, IN(i8) spins, OUT(i8) next) {
    const float likely = expf(-4 * beta), unlikely = expf(-8 * beta);
    u8 odd[n + 1];
    for (long x = 0; x <= n; x++) odd[x] = x & 1;
    for (long y = lo; y < hi; y++) {
        const i8 *above = spins + (y + n - 1) % n * n, *row = spins + y * n, *below = spins + (y + 1) % n * n;
        const u8 *turns = odd + ((y + colour + 1) & 1);
        const float *chances = random + y * n;
        i8 *out = next + y * n;
#define SPIN(west, x, east) out[x] = metropolis(row[x], row[west] + row[east] + above[x] + below[x], turns[x], chances[x], likely, unlikely)
        // The last strip overlaps the one before, so that none is short.
        for (long first = 1; first < n - 1; first += 64) {
            long start = MIN(first, n - 65);
#pragma omp simd
            for (long x = start; x < start + 64; x++) SPIN(x - 1, x, x + 1);
        }
        SPIN(n - 1, 0, 1), SPIN(n - 2, n - 1, 0);
    }
}

// Each lane has a portfolio of a strip; the last may repeat to fill it. Four days share each load of the exposures,
// and each loss sinks through the worst ones without a branch.
void valueatrisk(RANGE, long days, long factors, IN(double) returns, IN(double) exposures, OUT(double) risks) {
    enum { STRIP = 32, DAYS = 4, TAIL = 5 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double held[factors][STRIP], worst[TAIL][STRIP] = {0};
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < STRIP; l++)
            for (long f = 0; f < factors; f++) held[f][l] = exposures[(first + MIN(l, n - 1)) * factors + f];
        for (long day = 0; day < days; day += DAYS) {
            _Alignas(64) double losses[DAYS][STRIP];
            const double *moves = returns + day * factors;
#pragma GCC unroll 4
            for (int d = 0; d < DAYS; d++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) losses[d][l] = -held[0][l] * moves[d * factors];
            for (long f = 1; f < factors; f++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 4
                    for (int d = 0; d < DAYS; d++) losses[d][l] -= held[f][l] * moves[d * factors + f];
#pragma omp simd
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 4
                for (int d = 0; d < DAYS; d++) {
                    double loss = losses[d][l];
#pragma GCC unroll 5
                    for (int k = 0; k < TAIL; k++) {
                        double old = worst[k][l];
                        worst[k][l] = MAX(old, loss), loss = MIN(old, loss);
                    }
                }
        }
        for (long l = 0; l < n; l++)
            risks[2 * (first + l)] = worst[4][l], risks[2 * (first + l) + 1] = (worst[0][l] + worst[1][l] + worst[2][l] + worst[3][l] + worst[4][l]) / TAIL;
    }
}

enum { ATOMS = 16 };

static inline float total(const float *lanes) {
    float quarters[4];
#pragma omp simd
    for (int l = 0; l < 4; l++) quarters[l] = (lanes[l] + lanes[l + 8]) + (lanes[l + 4] + lanes[l + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

// Each of 16 lanes has its own sums, and atoms past a molecule's end have no mass. The first pass leaves an array for each field.
void gyration(RANGE, IN(int) offsets, IN(float) atoms, OUT(float) radii) {
    enum { MOST = 1024 };
    _Alignas(64) float x[MOST], y[MOST], z[MOST], m[MOST];
    for (long i = lo; i < hi; i++) {
        _Alignas(64) float sx[ATOMS] = {0}, sy[ATOMS] = {0}, sz[ATOMS] = {0}, sm[ATOMS] = {0}, moments[ATOMS] = {0};
        const float *molecule = atoms + 4L * offsets[i];
        int n = offsets[i + 1] - offsets[i];
        for (long first = 0; first < n; first += ATOMS) {
            int left = n - first;
#pragma omp simd
            for (int l = 0; l < ATOMS; l++) {
                long k = first + l;
                float ax = molecule[4 * k], ay = molecule[4 * k + 1], az = molecule[4 * k + 2], mass = molecule[4 * k + 3] * (l < left);
                x[k] = ax, y[k] = ay, z[k] = az, m[k] = mass;
                sx[l] += mass * ax, sy[l] += mass * ay, sz[l] += mass * az, sm[l] += mass;
            }
        }
        float inverse = 1 / total(sm), cx = total(sx) * inverse, cy = total(sy) * inverse, cz = total(sz) * inverse;
        for (long first = 0; first < n; first += ATOMS)
#pragma omp simd
            for (int l = 0; l < ATOMS; l++) {
                float dx = x[first + l] - cx, dy = y[first + l] - cy, dz = z[first + l] - cz;
                moments[l] += m[first + l] * (dx * dx + dy * dy + dz * dz);
            }
        radii[i] = sqrtf(total(moments) * inverse);
    }
}

typedef struct {
    float left, top, right, bottom;
    int class;
} Detection;

// An image's boxes are copied into an array for each field. One that is kept then strikes out the later ones, in whole vectors.
void nms(RANGE, long count, float threshold, IN(Detection) detections, OUT(u8) kept) {
    const long padded = (count + 15) & -16;
    _Alignas(64) float left[padded], top[padded], right[padded], bottom[padded], area[padded];
    _Alignas(64) int class[padded], alive[padded];
    for (long j = count; j < padded; j++) left[j] = top[j] = right[j] = bottom[j] = area[j] = class[j] = alive[j] = 0;
    for (long image = lo; image < hi; image++) {
        for (long j = 0; j < count; j++) {
            Detection d = detections[image * count + j];
            left[j] = d.left, top[j] = d.top, right[j] = d.right, bottom[j] = d.bottom, class[j] = d.class, alive[j] = 1;
            area[j] = (d.right - d.left) * (d.bottom - d.top);
        }
        for (long i = 0; i < count; i++) {
            if (!(kept[image * count + i] = alive[i])) continue;
            float l = left[i], t = top[i], r = right[i], b = bottom[i], own = area[i];
            int kind = class[i];
#pragma omp simd
            for (long j = (i + 1) & -16; j < padded; j++) {
                float width = MIN(r, right[j]) - MAX(l, left[j]), height = MIN(b, bottom[j]) - MAX(t, top[j]), shared = MAX(width, 0.0f) * height;
                alive[j] &= (class[j] != kind) | (shared <= threshold * (own + area[j] - shared));
            }
        }
    }
}

// The links of many pages are fetched and divided in flat loops. A page then adds its shares in 16 lanes, of which those past its end count as 0.
void pagerank(RANGE, float damping, IN(int) offsets, IN(int) sources, IN(int) links, IN(float) ranks, OUT(float) next) {
    enum { MOST = 2048 };
    _Alignas(64) float shares[MOST + 16] = {0};
    _Alignas(64) int counts[MOST];
    for (long page = lo; page < hi;) {
        long start = offsets[page], n = MIN(MOST, offsets[hi] - start);
        for (long e = 0; e < n; e++) shares[e] = ranks[sources[start + e]], counts[e] = links[sources[start + e]];
#pragma omp simd
        for (long e = 0; e < n; e++) shares[e] /= counts[e];
        for (; page < hi && offsets[page + 1] <= start + n; page++) {
            _Alignas(64) float sums[16] = {0};
            const float *own = shares + (offsets[page] - start);
            for (int left = offsets[page + 1] - offsets[page]; left > 0; left -= 16, own += 16)
#pragma omp simd
                for (int l = 0; l < 16; l++) {
                    float share = own[l];
                    sums[l] += l < left ? share : 0;
                }
            next[page] = 1 - damping + damping * total(sums);
        }
    }
}
