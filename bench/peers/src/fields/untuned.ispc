#include "../kernel.h"

static inline int mix(int over, int under, float alpha) { return (int)(alpha * (over - under) + (under + 0.5f)); }

export void chromakey(RANGE, uniform float key_cb, uniform float key_cr, uniform float near, uniform float far, IN(int) front, IN(int) back, OUT(u32) out) {
    uniform float inverse = 1 / (far - near);
    uniform float start = near * inverse;
    foreach (i = lo ... hi) {
        int f = front[i], under = back[i];
        int r = f & 255, g = f >> 8 & 255, b = f >> 16 & 255;
        float cb = -key_cb - 0.168736f * r - 0.331264f * g + 0.5f * b, cr = -key_cr + 0.5f * r - 0.418688f * g - 0.081312f * b;
        float alpha = clamp(sqrt(cb * cb + cr * cr) * inverse - start, 0.0f, 1.0f);
        out[i] = mix(r, under & 255, alpha) | mix(min(g, max(r, b)), under >> 8 & 255, alpha) << 8 | mix(b, under >> 16 & 255, alpha) << 16 | 0xFF000000;
    }
}

struct Feature {
    float range;
    u8 categorical;
};

#define MOST_FEATURES 4096

// A category has a weight of 1, so capping each term at 1 serves both kinds. Four records go together; the last may repeat to fill them.
export void gower(RANGE, uniform int dim, IN(Feature) features, IN(float) query, IN(float) records, OUT(float) distances) {
    uniform float weights[MOST_FEATURES];
    for (uniform int d = 0; d < dim; d++) weights[d] = features[d].categorical != 0 ? 1 : 1 / features[d].range;
    for (uniform int first = lo; first < hi; first += 4) {
        float sums[4] = {0, 0, 0, 0}, counts[4] = {0, 0, 0, 0};
        foreach (d = 0 ... dim) {
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                float term = abs((records + (uniform i64)min(first + k, hi - 1) * dim)[d] - query[d]) * weights[d];
                bool known = term >= 0;
                sums[k] += select(known, min(term, 1.0f), 0.0f), counts[k] += select(known, 1.0f, 0.0f);
            }
        }
#pragma unroll
        for (uniform int k = 0; k < 4; k++) {
            uniform float shared = reduce_add(counts[k]);
            distances[min(first + k, hi - 1)] = shared > 0 ? reduce_add(sums[k]) / shared : 1;
        }
    }
}

static const uniform int STRIP = 256;

// A strip is hashed in vectors. Its registers are then raised one at a time, since lanes may share one.
export void hyperloglog(RANGE, IN(int) offsets, IN(u64) visitors, OUT(u8) sketches) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(u8) registers = sketches + 256 * i;
        foreach (k = 0 ... 256) registers[k] = 0;
        for (uniform int first = offsets[i], end = offsets[i + 1]; first < end; first += STRIP) {
            uniform u64 places[STRIP], tails[STRIP];
            uniform int n = min(STRIP, end - first);
            foreach (l = 0 ... n) {
                u64 h = (visitors + first)[l];
                h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDull;
                h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ull;
                h ^= h >> 33;
                places[l] = h >> 56, tails[l] = (h << 8 | 128) >> 1;
            }
#pragma unroll 4
            for (uniform i64 l = 0; l < n; l++) registers[places[l]] = max((uniform int)count_leading_zeros(tails[l]), (uniform int)registers[places[l]]);
        }
    }
}

// ISPC has no character constants.
static const uniform u8 END = 1, POINT = 46, ZERO = 48, THREE = 51, FOUR = 52, EIGHT = 56, EQUALS = 61;

static inline uniform int number(IN(u8) text) {
    uniform int n = 0;
    for (uniform i64 k = 0; text[k] != END; k++)
        if (text[k] != POINT) n = 10 * n + (uniform int)text[k] - ZERO;
    return n;
}

// A bit for each of 64 bytes that ends the field before one of the four tags.
static inline uniform u64 wanted_fields(IN(u8) text) {
    uniform u64 found = 0;
#pragma unroll
    for (uniform int g = 0; g < 64; g += programCount) {
        u8 tens = (text + g + 1)[programIndex], ones = (text + g + 2)[programIndex];
        bool tagged = and((text + g)[programIndex] == END, (text + g + 3)[programIndex] == EQUALS);
        bool wanted = or(and((u8)(tens - THREE) < (u8)3, ones == FOUR), and(tens == THREE, ones == EIGHT));
        found |= ((uniform u64)packmask(and(tagged, wanted)) & ~0ull >> (64 - programCount)) << g;
    }
    return found;
}

// A message starts with its version, so each wanted tag follows another field.
export void fix(RANGE, IN(int) offsets, IN(u8) messages, OUT(int) orders) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(int) order = orders + 4 * i;
        order[0] = order[1] = order[2] = order[3] = 0;
        for (uniform int at = offsets[i], end = offsets[i + 1]; at < end; at += 64)
            for (uniform u64 found = wanted_fields(messages + at) & ~0ull >> max(at + 64 - end, (uniform int)0); found != 0; found &= found - 1) {
                IN(u8) tag = messages + at + count_trailing_zeros(found) + 1;
                order[tag[1] == EIGHT ? 2 : tag[0] == THREE ? 0 : tag[0] == FOUR ? 3 : 1] = number(tag + 3);
            }
    }
}

static inline uniform u64 big64(IN(u8) at) {
    uniform u64 w = *((IN(u64))at);
    w = (w & 0x00FF00FF00FF00FFull) << 8 | (w >> 8 & 0x00FF00FF00FF00FFull);
    w = (w & 0x0000FFFF0000FFFFull) << 16 | (w >> 16 & 0x0000FFFF0000FFFFull);
    return w << 32 | w >> 32;
}

static const uniform int SAMPLES = 192;

// A code is taken from one word, so it has at most 57 bits. A lane for each block would gather and scatter at every sample,
// so all is uniform. Four blocks advance together; the last may repeat to fill them.
export void rice(RANGE, IN(int) offsets, IN(u8) widths, IN(u8) data, OUT(int) samples) {
    for (uniform int first = lo; first < hi; first += 4) {
        uniform u64 at[4];
        uniform int width[4], sample[4];
        OUT(int) out[4];
#pragma unroll
        for (uniform int k = 0; k < 4; k++) {
            uniform i64 block = min(first + k, hi - 1);
            at[k] = 8ull * offsets[block], width[k] = widths[block], sample[k] = 0, out[k] = samples + SAMPLES * block;
        }
        for (uniform i64 i = 0; i < SAMPLES; i++) {
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                uniform u64 word = big64(data + (at[k] >> 3)) << (at[k] & 7);
                uniform int high = count_leading_zeros(word);
                uniform int last = high + width[k];
                uniform int folded = (uniform int)(word >> (63 - last)) + ((high - 1) << width[k]); // less the bit that ends the unary part
                at[k] += last + 1, sample[k] += folded >> 1 ^ -(folded & 1);
                out[k][i] = sample[k];
            }
        }
    }
}

#define TRY(neighbour, weight, bit) slope = (here - neighbour) * weight, direction = slope > steepest ? (int)bit : direction, steepest = max(slope, steepest)
#define DRAIN(kind, west, x, east)                                                                                     \
    {                                                                                                                  \
        kind float here = row[x], slope, steepest = 0;                                                                 \
        kind int direction = 0;                                                                                        \
        TRY(row[east], 1, 1), TRY(below[east], DIAGONAL, 2), TRY(below[x], 1, 4), TRY(below[west], DIAGONAL, 8);       \
        TRY(row[west], 1, 16), TRY(above[west], DIAGONAL, 32), TRY(above[x], 1, 64), TRY(above[east], DIAGONAL, 128);  \
        out[x] = direction;                                                                                            \
    }

// The border is clamped: that gives the cell itself, or a straight neighbour at a diagonal's distance, and neither can win.
export void drainage(RANGE, uniform int width, uniform int height, IN(float) elevation, OUT(u8) directions) {
    const uniform float DIAGONAL = 0.70710678f;
    for (uniform int y = lo; y < hi; y++) {
        IN(float) above = elevation + max(y - 1, (uniform int)0) * width;
        IN(float) row = elevation + y * width;
        IN(float) below = elevation + min(y + 1, height - 1) * width;
        OUT(u8) out = directions + y * width;
        DRAIN(uniform, 0, 0, 1)
        foreach (x = 1 ... width - 1) DRAIN(varying, x - 1, x, x + 1)
        DRAIN(uniform, width - 2, width - 1, width - 1)
    }
}

#define MOST_BRACKETS 64

// Each bracket adds its rise in rate on all that lies above its start. Doubles hold the sums exactly,
// and half a unit more keeps the product with an inexact inverse from falling short.
export void incometax(RANGE, uniform i64 allowance, uniform i64 threshold, uniform int count, IN(i64) brackets, IN(i64) incomes, OUT(i64) taxes) {
    uniform double starts[MOST_BRACKETS], rises[MOST_BRACKETS];
    for (uniform int b = 0; b < count; b++) starts[b] = brackets[2 * b], rises[b] = brackets[2 * b + 1] - (b > 0 ? brackets[2 * b - 1] : 0);
    foreach (i = lo ... hi) {
        i64 income = incomes[i];
        i64 excess = max(income - threshold, (i64)0);
        double taxable = income - max(allowance - (excess >> 1), (i64)0), owed = 5000.5d;
        for (uniform int b = 0; b < count; b++) owed += max(taxable - starts[b], 0.0d) * rises[b];
        taxes[i] = (i64)(owed * 0.0001d);
    }
}

struct Grain {
    double position[3], velocity[3], radius;
};

// A strip's touching pairs are copied together, without a branch, into an array for each quantity.
export void contacts(RANGE, uniform double stiffness, uniform double damping, uniform double drag, uniform double friction, IN(Grain) grains, IN(int) pairs,
                     OUT(double) forces) {
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform double d[3][STRIP], v[3][STRIP], reach[STRIP], product[STRIP];
        uniform int end = min(first + STRIP, hi), touching[STRIP], n = 0;
        for (uniform i64 i = first; i < end; i++) {
            IN(Grain) a = grains + pairs[2 * i];
            IN(Grain) b = grains + pairs[2 * i + 1];
            uniform double square = 0, r = a->radius + b->radius;
#pragma unroll
            for (uniform int k = 0; k < 3; k++) {
                uniform double apart = a->position[k] - b->position[k];
                d[k][n] = apart, v[k][n] = a->velocity[k] - b->velocity[k], square += apart * apart;
            }
            reach[n] = r, product[n] = a->radius * b->radius, touching[n] = i;
            n += square < r * r ? 1 : 0;
        }
        foreach (l = 0 ... n) {
            double distance = sqrt(d[0][l] * d[0][l] + d[1][l] * d[1][l] + d[2][l] * d[2][l]);
            double inverse = 1 / distance, overlap = max(reach[l] - distance, 0.0d);
            double x = d[0][l] * inverse, y = d[1][l] * inverse, z = d[2][l] * inverse;
            double parting = v[0][l] * x + v[1][l] * y + v[2][l] * z;
            double push = max(sqrt(overlap * product[l] / reach[l]) * (stiffness * overlap - damping * parting), 0.0d);
            double sx = v[0][l] - parting * x, sy = v[1][l] - parting * y, sz = v[2][l] - parting * z;
            double limit = friction * push / sqrt(sx * sx + sy * sy + sz * sz);
            double rub = limit < drag ? limit : drag;
            d[0][l] = push * x - rub * sx, d[1][l] = push * y - rub * sy, d[2][l] = push * z - rub * sz;
        }
        foreach (k = 3 * first ... 3 * end) forces[k] = 0;
        for (uniform int l = 0; l < n; l++) {
            OUT(double) force = forces + 3 * touching[l];
            force[0] = d[0][l], force[1] = d[1][l], force[2] = d[2][l];
        }
    }
}

typedef float<4> Row;

static inline uniform Row moved(IN(float) row, uniform Row step) {
    uniform Row all = {row[0], row[1], row[2], row[3]}, speeds = {row[2], row[3], row[2], row[3]};
    return all + step * speeds;
}

static inline void put(OUT(float) to, uniform Row row) { to[0] = row.x, to[1] = row.y, to[2] = row.z, to[3] = row.w; }

// A lane for each track would gather and scatter 20 numbers. So a short vector holds a row of the covariance,
// which by its symmetry is also a column. The motion's zeros and ones are left out.
export void kalman(RANGE, uniform float dt, uniform float drift, uniform float noise, IN(float) sightings, IN(float) tracks, OUT(float) next) {
    uniform Row step = {dt, dt, 0, 0}, drift_x = {0, 0, drift, 0}, drift_y = {0, 0, 0, drift};
    for (uniform i64 i = lo; i < hi; i++) {
        IN(float) from = tracks + 20 * i;
        OUT(float) out = next + 20 * i;
        uniform Row state = moved(from, step), u = moved(from + 12, step), v = moved(from + 16, step);
        uniform Row x = moved(from + 4, step) + dt * u, y = moved(from + 8, step) + dt * v;
        uniform float sxx = x.x + noise, sxy = x.y, syy = y.y + noise;
        uniform float inverse = 1 / (sxx * syy - sxy * sxy);
        uniform Row gain_x = (x * syy - y * sxy) * inverse, gain_y = (y * sxx - x * sxy) * inverse;
        put(out, state + gain_x * (sightings[2 * i] - state.x) + gain_y * (sightings[2 * i + 1] - state.y));
        put(out + 4, x - x.x * gain_x - y.x * gain_y);
        put(out + 8, y - x.y * gain_x - y.y * gain_y);
        put(out + 12, u + drift_x - x.z * gain_x - y.z * gain_y);
        put(out + 16, v + drift_y - x.w * gain_x - y.w * gain_y);
    }
}
