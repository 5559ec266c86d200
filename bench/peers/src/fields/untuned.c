#include "../kernel.h"

static inline u32 mix(int over, int under, float alpha) { return (int)(alpha * (over - under) + (under + 0.5f)); }

void chromakey(RANGE, float key_cb, float key_cr, float near, float far, IN(u32) front, IN(u32) back, OUT(u32) out) {
    float inverse = 1 / (far - near), start = near * inverse;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u32 f = front[i], under = back[i];
        int r = f & 255, g = f >> 8 & 255, b = f >> 16 & 255, brighter = MAX(r, b);
        float cb = -key_cb - 0.168736f * r - 0.331264f * g + 0.5f * b, cr = -key_cr + 0.5f * r - 0.418688f * g - 0.081312f * b;
        float alpha = sqrtf(cb * cb + cr * cr) * inverse - start;
        alpha = MAX(alpha, 0.0f), alpha = MIN(alpha, 1.0f);
        out[i] = mix(r, under & 255, alpha) | mix(MIN(g, brighter), under >> 8 & 255, alpha) << 8 | mix(b, under >> 16 & 255, alpha) << 16 | 0xFF000000;
    }
}

typedef struct {
    float range;
    u8 categorical;
} Feature;

// A category has a weight of 1, so capping each term at 1 serves both kinds. Each of 16 lanes has its own sums, and dim is a multiple of that.
void gower(RANGE, long dim, IN(Feature) features, IN(float) query, IN(float) records, OUT(float) distances) {
    enum { LANES = 16, STRIP = 16 };
    _Alignas(64) float weights[dim];
    for (long d = 0; d < dim; d++) weights[d] = features[d].categorical ? 1 : 1 / features[d].range;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float sums[STRIP][LANES] = {0}, counts[STRIP][LANES] = {0};
        long n = MIN(STRIP, hi - first);
        for (long i = 0; i < n; i++)
            for (long d = 0; d < dim; d += LANES)
#pragma omp simd
                for (int l = 0; l < LANES; l++) {
                    float term = fabsf(records[(first + i) * dim + d + l] - query[d + l]) * weights[d + l], capped = MIN(term, 1.0f);
                    sums[i][l] += term == term ? capped : 0, counts[i][l] += term == term ? 1.0f : 0;
                }
        // The lanes of a whole strip are added together.
#pragma omp simd
        for (long i = 0; i < n; i++) {
            float sum = 0, shared = 0;
#pragma GCC unroll 16
            for (int l = 0; l < LANES; l++) sum += sums[i][l], shared += counts[i][l];
            distances[first + i] = shared > 0 ? sum / shared : 1;
        }
    }
}

// A strip is hashed in vectors. Its registers are then raised one at a time, without a branch.
void hyperloglog(RANGE, IN(int) offsets, IN(u64) visitors, OUT(u8) sketches) {
    enum { STRIP = 256 };
    for (long i = lo; i < hi; i++) {
        u8 *registers = memset(sketches + 256 * i, 0, 256);
        for (long first = offsets[i], end = offsets[i + 1]; first < end; first += STRIP) {
            _Alignas(64) u64 places[STRIP], tails[STRIP];
            long n = MIN(STRIP, end - first);
#pragma omp simd
            for (long l = 0; l < n; l++) {
                u64 h = visitors[first + l];
                h = (h ^ h >> 33) * 0xFF51AFD7ED558CCD;
                h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53;
                h ^= h >> 33;
                places[l] = h >> 56, tails[l] = (h << 8 | 128) >> 1;
            }
#pragma GCC unroll 4
            for (long l = 0; l < n; l++) {
                int rank = __builtin_clzll(tails[l]), old = registers[places[l]];
                registers[places[l]] = MAX(rank, old);
            }
        }
    }
}

static inline u64 word_at(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

static inline int number(const u8 *text) {
    int n = 0;
    for (; *text != 1; text++)
        if (*text != '.') n = 10 * n + *text - '0';
    return n;
}

// A bit for each of 64 bytes that ends the field before one of the four tags. A product collects eight of them.
static inline u64 wanted_fields(const u8 *text) {
    _Alignas(64) u8 marks[64];
#pragma omp simd
    for (int k = 0; k < 64; k++) {
        u8 tens = text[k + 1], ones = text[k + 2];
        marks[k] = (text[k] == 1) & (text[k + 3] == '=') & ((((u8)(tens - '3') < 3) & (ones == '4')) | ((tens == '3') & (ones == '8')));
    }
    u64 found = 0;
    for (int k = 0; k < 64; k += 8) found |= word_at(marks + k) * 0x0102040810204080 >> 56 << k;
    return found;
}

// A message starts with its version, so each wanted tag follows another field.
void fix(RANGE, IN(int) offsets, IN(u8) messages, OUT(int) orders) {
    for (long i = lo; i < hi; i++) {
        int *order = memset(orders + 4 * i, 0, 4 * sizeof(int));
        for (long at = offsets[i], end = offsets[i + 1]; at < end; at += 64)
            for (u64 found = wanted_fields(messages + at) & ~0ull >> MAX(at + 64 - end, 0); found; found &= found - 1) {
                const u8 *tag = messages + at + __builtin_ctzll(found) + 1;
                order[tag[1] == '8' ? 2 : tag[0] == '3' ? 0 : tag[0] == '4' ? 3 : 1] = number(tag + 3);
            }
    }
}

// A code is taken from one word, so it has at most 57 bits. Four blocks advance together; the last may repeat to fill them.
void rice(RANGE, IN(int) offsets, IN(u8) widths, IN(u8) data, OUT(int) samples) {
    enum { LENGTH = 192 };
    for (long first = lo; first < hi; first += 4) {
        u64 at[4];
        int width[4], sample[4] = {0}, *out[4];
        for (int k = 0; k < 4; k++) {
            long block = MIN(first + k, hi - 1);
            at[k] = 8ull * offsets[block], width[k] = widths[block], out[k] = samples + LENGTH * block;
        }
        for (int i = 0; i < LENGTH; i++)
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                u64 word = __builtin_bswap64(word_at(data + at[k] / 8)) << at[k] % 8;
                u32 high = __builtin_clzll(word), last = high + width[k];
                u32 folded = (word >> (63 - last)) + ((high - 1) << width[k]); // less the bit that ends the unary part
                at[k] += last + 1;
                out[k][i] = sample[k] += folded >> 1 ^ -(folded & 1);
            }
    }
}

#define TRY(neighbour, weight, bit) slope = (row[x] - neighbour) * weight, direction = slope > steepest ? bit : direction, steepest = MAX(slope, steepest)

static inline int steepest_way(const float *above, const float *row, const float *below, long west, long x, long east) {
    const float diagonal = M_SQRT1_2;
    float slope, steepest = 0;
    int direction = 0;
    TRY(row[east], 1, 1), TRY(below[east], diagonal, 2), TRY(below[x], 1, 4), TRY(below[west], diagonal, 8);
    TRY(row[west], 1, 16), TRY(above[west], diagonal, 32), TRY(above[x], 1, 64), TRY(above[east], diagonal, 128);
    return direction;
}

// The border is clamped: that gives the cell itself, or a straight neighbour at a diagonal's distance, and neither can win.
void drainage(RANGE, long width, long height, IN(float) elevation, OUT(u8) directions) {
    for (long y = lo; y < hi; y++) {
        const float *above = elevation + MAX(y - 1, 0) * width, *row = elevation + y * width, *below = elevation + MIN(y + 1, height - 1) * width;
        u8 *out = directions + y * width;
        out[0] = steepest_way(above, row, below, 0, 0, 1);
#pragma omp simd
        for (long x = 1; x < width - 1; x++) out[x] = steepest_way(above, row, below, x - 1, x, x + 1);
        out[width - 1] = steepest_way(above, row, below, width - 2, width - 1, width - 1);
    }
}

// Each bracket adds its rise in rate on all that lies above its start. Doubles hold the sums exactly,
// and half a unit more keeps the product with an inexact inverse from falling short.
void incometax(RANGE, long allowance, long threshold, long count, IN(i64) brackets, IN(i64) incomes, OUT(i64) taxes) {
    enum { STRIP = 128 };
    double starts[count], rises[count];
    for (long b = 0; b < count; b++) starts[b] = brackets[2 * b], rises[b] = brackets[2 * b + 1] - (b ? brackets[2 * b - 1] : 0);
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double taxable[STRIP], owed[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            i64 income = incomes[first + l], excess = MAX(income - threshold, 0), free = allowance - (excess >> 1);
            taxable[l] = income - MAX(free, 0), owed[l] = 5000.5;
        }
        for (long b = 0; b < count; b++)
#pragma omp simd
            for (long l = 0; l < n; l++) {
                double above = taxable[l] - starts[b];
                owed[l] += MAX(above, 0.0) * rises[b];
            }
#pragma omp simd
        for (long l = 0; l < n; l++) taxes[first + l] = owed[l] * 1e-4;
    }
}

typedef struct {
    double position[3], velocity[3], radius;
} Grain;

// A strip's touching pairs are copied together, without a branch, into an array for each quantity.
void contacts(RANGE, double stiffness, double damping, double drag, double friction, IN(Grain) grains, IN(int) pairs, OUT(double) forces) {
    enum { STRIP = 128 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double d[3][STRIP], v[3][STRIP], reach[STRIP], product[STRIP];
        long end = MIN(first + STRIP, hi), touching[STRIP], n = 0;
        for (long i = first; i < end; i++) {
            const Grain *a = grains + pairs[2 * i], *b = grains + pairs[2 * i + 1];
            double x = a->position[0] - b->position[0], y = a->position[1] - b->position[1], z = a->position[2] - b->position[2], r = a->radius + b->radius;
            for (int k = 0; k < 3; k++) v[k][n] = a->velocity[k] - b->velocity[k];
            d[0][n] = x, d[1][n] = y, d[2][n] = z, reach[n] = r, product[n] = a->radius * b->radius, touching[n] = i;
            n += x * x + y * y + z * z < r * r;
        }
#pragma omp simd
        for (long l = 0; l < n; l++) {
            double distance = sqrt(d[0][l] * d[0][l] + d[1][l] * d[1][l] + d[2][l] * d[2][l]), inverse = 1 / distance, gap = reach[l] - distance;
            double x = d[0][l] * inverse, y = d[1][l] * inverse, z = d[2][l] * inverse, overlap = MAX(gap, 0.0);
            double parting = v[0][l] * x + v[1][l] * y + v[2][l] * z;
            double push = sqrt(overlap * product[l] / reach[l]) * (stiffness * overlap - damping * parting);
            push = MAX(push, 0.0);
            double sx = v[0][l] - parting * x, sy = v[1][l] - parting * y, sz = v[2][l] - parting * z;
            double limit = friction * push / sqrt(sx * sx + sy * sy + sz * sz), rub = MIN(limit, drag);
            d[0][l] = push * x - rub * sx, d[1][l] = push * y - rub * sy, d[2][l] = push * z - rub * sz;
        }
        memset(forces + 3 * first, 0, 3 * (end - first) * sizeof(double));
        for (long l = 0; l < n; l++)
            for (int k = 0; k < 3; k++) forces[3 * touching[l] + k] = d[k][l];
    }
}

// The lanes share a row of the covariance, which by its symmetry is also a column. The motion's zeros and ones are left out.
// A strip's rows first move in one flat loop.
void kalman(RANGE, float dt, float drift, float noise, IN(float) sightings, IN(float) tracks, OUT(float) next) {
    enum { STRIP = 32 };
    const float drift_x[4] = {0, 0, drift, 0}, drift_y[4] = {0, 0, 0, drift};
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float moved[20 * STRIP];
        const float *in = tracks + 20 * first;
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 20 * n; k += 4)
            moved[k] = in[k] + dt * in[k + 2], moved[k + 1] = in[k + 1] + dt * in[k + 3], moved[k + 2] = in[k + 2], moved[k + 3] = in[k + 3];
        for (long l = 0; l < n; l++) {
            const float *state = moved + 20 * l, *u = state + 12, *v = state + 16, *sighting = sightings + 2 * (first + l);
            float *out = next + 20 * (first + l), x[4], y[4];
#pragma omp simd
            for (int c = 0; c < 4; c++) x[c] = state[4 + c] + dt * u[c], y[c] = state[8 + c] + dt * v[c];
            float sxx = x[0] + noise, sxy = x[1], syy = y[1] + noise, inverse = 1 / (sxx * syy - sxy * sxy);
            float miss_x = sighting[0] - state[0], miss_y = sighting[1] - state[1];
#pragma omp simd
            for (int c = 0; c < 4; c++) {
                float gain_x = (x[c] * syy - y[c] * sxy) * inverse, gain_y = (y[c] * sxx - x[c] * sxy) * inverse;
                out[c] = state[c] + gain_x * miss_x + gain_y * miss_y;
                out[4 + c] = x[c] - x[0] * gain_x - y[0] * gain_y;
                out[8 + c] = y[c] - x[1] * gain_x - y[1] * gain_y;
                out[12 + c] = u[c] + drift_x[c] - x[2] * gain_x - y[2] * gain_y;
                out[16 + c] = v[c] + drift_y[c] - x[3] * gain_x - y[3] * gain_y;
            }
        }
    }
}
