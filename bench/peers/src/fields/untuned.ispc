#include "../kernel.h"

static const uniform int PIXELS = 64;

typedef float<4> Colour;

static inline uniform Colour along_red(IN(float) at, uniform float t) {
    uniform Colour low = {at[0], at[1], at[2], at[3]}, high = {at[3], at[4], at[5], at[6]};
    return low + (high - low) * t;
}

// A lane for each pixel would gather 24 numbers. So a strip's cells are found in vectors, and a short vector then holds a colour and a spare number.
export void lut3d(RANGE, uniform int size, IN(float) cube, IN(int) pixels, OUT(int) out) {
    uniform i64 row = 3 * size, plane = 3 * size * size;
    uniform float scale = (size - 1) / 255.0f;
    for (uniform int first = lo; first < hi; first += PIXELS) {
        uniform float tr[PIXELS], tg[PIXELS], tb[PIXELS], graded[4 * PIXELS]; // wide targets would pad an array of short vectors
        uniform int cells[PIXELS], n = min(PIXELS, hi - first);
        uniform u8 bytes[4 * PIXELS];
        foreach (l = 0 ... n) {
            int pixel = (pixels + first)[l];
            float x = (pixel & 255) * scale, y = (pixel >> 8 & 255) * scale, z = (pixel >> 16 & 255) * scale;
            int r = min((int)x, size - 2), g = min((int)y, size - 2), b = min((int)z, size - 2);
            tr[l] = x - r, tg[l] = y - g, tb[l] = z - b, cells[l] = 3 * ((b * size + g) * size + r);
        }
        for (uniform i64 l = 0; l < n; l++) {
            IN(float) at = cube + cells[l];
            uniform Colour low = along_red(at, tr[l]), high = along_red(at + plane, tr[l]);
            low += (along_red(at + row, tr[l]) - low) * tg[l], high += (along_red(at + plane + row, tr[l]) - high) * tg[l];
            low += (high - low) * tb[l];
            graded[4 * l] = low.x, graded[4 * l + 1] = low.y, graded[4 * l + 2] = low.z, graded[4 * l + 3] = low.w;
        }
        foreach (k = 0 ... 4 * n) bytes[k] = (int)(graded[k] * 255 + 0.5f);
        foreach (l = 0 ... n) (out + first)[l] = (((IN(int))&bytes[0])[l] & 0xFFFFFF) | ((pixels + first)[l] & 0xFF000000);
    }
}

// Each lane has a histogram; the last may repeat to fill the gang. Tiles of 16 bins are copied together, and transposed in two steps of four.
export void earthmover(RANGE, uniform int bins, IN(float) query, IN(float) histograms, OUT(float) distances) {
    for (uniform int first = lo; first < hi; first += programCount) {
        float carried = 0, work = 0, fours[4][4], masses[16];
        uniform float tile[16 * programCount];
        for (uniform int b = 0; b < bins; b += 16) {
            for (uniform int l = 0; l < programCount; l++)
                memcpy(tile + 16 * l, (void *uniform)(histograms + (uniform i64)min(first + l, hi - 1) * bins + b), 64);
#pragma unroll
            for (uniform int g = 0; g < 4; g++) aos_to_soa4(tile + 4 * g * programCount, &fours[0][g], &fours[1][g], &fours[2][g], &fours[3][g]);
#pragma unroll
            for (uniform int k = 0; k < 4; k++) aos_to_soa4((OUT(float))&fours[k][0], &masses[k], &masses[4 + k], &masses[8 + k], &masses[12 + k]);
#pragma unroll
            for (uniform int k = 0; k < 16; k++) carried += masses[k] - query[b + k], work += abs(carried);
        }
        if (first + programIndex < hi) (distances + first)[programIndex] = work;
    }
}

static const uniform int KEYS = 1024;

// All of a strip's keys take a probe, and those that must go on are copied together, without a branch. A slot is loaded as one word.
export void hashjoin(RANGE, uniform int size, IN(i64) table, IN(int) keys, OUT(int) rows) {
    for (uniform int first = lo; first < hi; first += KEYS) {
        uniform u32 homes[KEYS], pending[KEYS];
        uniform i64 seen[KEYS], n = min(KEYS, hi - first);
        IN(int) wanted = keys + first;
        OUT(int) found = rows + first;
        foreach (l = 0 ... (uniform int)n) {
            u32 h = (u32)wanted[l] * 0x9E3779B1u;
            homes[l] = h ^ h >> 15, pending[l] = l;
        }
        for (uniform u32 step = 0; n > 0; step++) {
            for (uniform i64 k = 0; k < n; k++) seen[k] = table[(homes[pending[k]] + step) & (size - 1)];
            uniform i64 left = 0;
            for (uniform i64 k = 0; k < n; k++) {
                uniform i64 l = pending[k];
                found[l] = seen[k] >> 32, pending[left] = l;
                left += and(seen[k] >= 0, (uniform int)seen[k] != wanted[l]) ? 1 : 0;
            }
            n = left;
        }
    }
}

// Converts a string one character at a time, and returns its units.
static uniform int convert_slowly(IN(u8) s, uniform int length, OUT(u16) out) {
    uniform int n = 0;
    for (uniform int at = 0; at < length;) {
        uniform u32 w = *((IN(u32))(s + at));
        uniform u32 two = (w & 31) << 6 | (w >> 8 & 63);
        uniform u32 three = (w & 15) << 12 | (w >> 2 & 0xFC0) | (w >> 16 & 63);
        uniform u32 four = ((w & 7) << 18 | (w << 4 & 0x3F000) | (w >> 10 & 0xFC0) | (w >> 24 & 63)) - 0x10000;
        if ((w & 0x80) == 0) out[n++] = s[at++];
        else if ((w & 0xC0E0) == 0x80C0 && length - at >= 2 && two >= 0x80) out[n++] = two, at += 2;
        else if ((w & 0xC0C0F0) == 0x8080E0 && length - at >= 3 && three >= 0x800 && three >> 11 != 27) out[n++] = three, at += 3;
        else if ((w & 0xC0C0C0F8) == 0x808080F0 && length - at >= 4 && four < 0x100000)
            out[n++] = 0xD800 | four >> 10, out[n++] = 0xDC00 | (four & 1023), at += 4;
        else out[n++] = 0xFFFD, at++;
    }
    return n;
}

#define BITS(condition) ((uniform u64)packmask(condition) & ~0ull >> (64 - programCount))

// Each lane decodes the character that may start at its byte, and those that do are packed together. From a gang
// that meets a malformed character, or one of four bytes, the rest of a string goes one character at a time.
export void toutf16(RANGE, IN(int) offsets, IN(u8) text, OUT(u16) units, OUT(int) lengths) {
    for (uniform i64 i = lo; i < hi; i++) {
        IN(u8) s = text + offsets[i];
        OUT(u16) out = units + offsets[i];
        uniform int length = offsets[i + 1] - offsets[i], n = 0, at = 0, packed[programCount];
        uniform u64 owed = 0; // the bytes at the gang's start that belong to the last one
        for (; at < length; at += programCount) {
            int left = length - at - programIndex, a = (s + at)[programIndex];
            bool within = left > 0;
            if (!any(and(within, a >= 0x80))) {
                if (within) (out + n)[programIndex] = a;
                n += min(length - at, programCount);
                continue;
            }
            int b = (int)(s + at + 1)[programIndex] ^ 0x80, c = (int)(s + at + 2)[programIndex] ^ 0x80;
            int pair = (a & 31) << 6 | b, triple = (a & 15) << 12 | b << 6 | c;
            bool one = and(within, a < 0x80), two = and(and(a >> 5 == 6, b < 64), and(left > 1, pair >= 0x80));
            bool three = and(and(and(a >> 4 == 14, (b | c) < 64), left > 2), and(triple >= 0x800, triple >> 11 != 27));
            uniform u64 longer = BITS(or(two, three)), longest = BITS(three);
            if ((BITS(one) | longer | longer << 1 | longest << 2 | owed) << (64 - programCount) != BITS(within) << (64 - programCount)) break;
            owed = longer >> (programCount - 1) | longest >> (programCount - 2);
            int code = select(one, a, select(two, pair, triple));
            if (or(one, or(two, three))) packed_store_active(packed, code);
            uniform int count = popcnt((uniform i64)(BITS(one) | longer));
            if (programIndex < count) (out + n)[programIndex] = packed[programIndex];
            n += count;
        }
        at += popcnt((uniform i64)owed);
        lengths[i] = at < length ? n + convert_slowly(s + at, length - at, out + n) : n;
    }
}

// The lanes whose bit is set take the next values.
export void nulls(RANGE, IN(int) starts, IN(u8) valid, IN(int) values, OUT(int) column) {
    for (uniform i64 page = lo; page < hi; page++) {
        OUT(int) next = (OUT(int))values + starts[page];
        for (uniform i64 row = 1024 * page; row < 1024 * (page + 1); row += programCount) {
            uniform u64 bits = ((IN(u64))valid)[row >> 6] >> (row & 63) & ~0ull >> (64 - programCount);
            int lane = programIndex, value = 0;
            if ((select(lane < 32, (int)(uniform int)bits, (int)(uniform int)(bits >> 32)) >> (lane & 31) & 1) != 0) packed_load_active(next, &value);
            (column + row)[programIndex] = value;
            next += popcnt((uniform i64)bits);
        }
    }
}

#define SPIN(kind, west, x, east)                                                                                     \
    {                                                                                                                 \
        kind i8 spin = row[x], around = row[west] + row[east] + above[x] + below[x];                                  \
        kind i8 aligned = select(spin < (i8)0, (kind i8)-around, around);                                             \
        kind bool flips = or(or(aligned <= (kind i8)0, chances[x] < unlikely), and(aligned == (kind i8)2, chances[x] < likely)); \
        out[x] = select(and(flips, ((x) & 1) == turn), (kind i8)-spin, spin);                                         \
    }

// Only two costs are above zero, so their chances are computed once. Both colours are computed, and one may flip.
export void ising(RANGE, uniform int n, uniform int colour, uniform float beta, IN(float) random, IN(i8) spins, OUT(i8) next) {
    uniform float likely = exp(-4 * beta), unlikely = exp(-8 * beta);
    for (uniform int y = lo; y < hi; y++) {
        IN(i8) above = spins + (y + n - 1) % n * n;
        IN(i8) row = spins + y * n;
        IN(i8) below = spins + (y + 1) % n * n;
        IN(float) chances = random + y * n;
        OUT(i8) out = next + y * n;
        uniform int turn = (y + colour) & 1;
        SPIN(uniform, n - 1, 0, 1)
        foreach (x = 1 ... n - 1) SPIN(varying, x - 1, x, x + 1)
        SPIN(uniform, n - 2, n - 1, 0)
    }
}

#define MOST_FACTORS 256

// Each lane has a portfolio. Four days share each load of the exposures, and each loss sinks through the worst ones without a branch.
export void valueatrisk(RANGE, uniform int days, uniform int factors, IN(double) returns, IN(double) exposures, OUT(double) risks) {
    foreach (i = lo ... hi) {
        double held[MOST_FACTORS], worst[5] = {0, 0, 0, 0, 0};
        for (uniform int f = 0; f < factors; f++) held[f] = exposures[i * factors + f];
        for (uniform i64 day = 0; day < days; day += 4) {
            double losses[4] = {0, 0, 0, 0};
            for (uniform i64 f = 0; f < factors; f++) {
#pragma unroll
                for (uniform int d = 0; d < 4; d++) losses[d] -= held[f] * (returns + (day + d) * factors)[f];
            }
#pragma unroll
            for (uniform int d = 0; d < 4; d++) {
#pragma unroll
                for (uniform int k = 0; k < 5; k++) {
                    double old = worst[k];
                    worst[k] = max(old, losses[d]), losses[d] = min(old, losses[d]);
                }
            }
        }
        risks[2 * i] = worst[4], risks[2 * i + 1] = (worst[0] + worst[1] + worst[2] + worst[3] + worst[4]) / 5;
    }
}

// The lanes share a molecule, and atoms past its end have no mass. The first pass leaves an array for each field.
export void gyration(RANGE, IN(int) offsets, IN(float) atoms, OUT(float) radii) {
    float x[1024 / programCount], y[1024 / programCount], z[1024 / programCount], m[1024 / programCount];
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(float) molecule = (OUT(float))atoms + 4 * (uniform i64)offsets[i];
        uniform int n = offsets[i + 1] - offsets[i];
        float sx = 0, sy = 0, sz = 0, sm = 0, moment = 0;
        for (uniform int g = 0; g * programCount < n; g++) {
            float ax, ay, az, mass;
            aos_to_soa4(molecule + 4 * g * programCount, &ax, &ay, &az, &mass);
            mass = select(g * programCount + programIndex < n, mass, 0.0f);
            x[g] = ax, y[g] = ay, z[g] = az, m[g] = mass;
            sx += mass * ax, sy += mass * ay, sz += mass * az, sm += mass;
        }
        uniform float inverse = 1 / reduce_add(sm);
        uniform float cx = reduce_add(sx) * inverse, cy = reduce_add(sy) * inverse, cz = reduce_add(sz) * inverse;
        for (uniform int g = 0; g * programCount < n; g++) {
            float dx = x[g] - cx, dy = y[g] - cy, dz = z[g] - cz;
            moment += m[g] * (dx * dx + dy * dy + dz * dz);
        }
        radii[i] = sqrt(reduce_add(moment) * inverse);
    }
}

struct Detection {
    float left, top, right, bottom;
    int kind;
};

static const uniform int MOST_BOXES = 1024;

// An image's boxes are copied into an array for each field. One that is kept then strikes out the later ones, in whole vectors.
export void nms(RANGE, uniform int count, uniform float threshold, IN(Detection) detections, OUT(u8) kept) {
    uniform float left[MOST_BOXES], top[MOST_BOXES], right[MOST_BOXES], bottom[MOST_BOXES], area[MOST_BOXES];
    uniform int kind[MOST_BOXES], alive[MOST_BOXES], padded = (count + programCount - 1) & -programCount;
    foreach (j = count ... padded) left[j] = top[j] = right[j] = bottom[j] = area[j] = kind[j] = alive[j] = 0;
    for (uniform i64 image = lo; image < hi; image++) {
        for (uniform i64 j = 0; j < count; j++) {
            IN(Detection) d = detections + image * count + j;
            left[j] = d->left, top[j] = d->top, right[j] = d->right, bottom[j] = d->bottom, kind[j] = d->kind;
        }
        foreach (j = 0 ... count) area[j] = (right[j] - left[j]) * (bottom[j] - top[j]), alive[j] = 1;
        for (uniform int i = 0; i < count; i++) {
            (kept + image * count)[i] = alive[i];
            if (alive[i] == 0) continue;
            uniform float l = left[i], t = top[i], r = right[i], b = bottom[i], own = area[i];
            uniform int same = kind[i];
            foreach (j = (i + 1) & -programCount ... padded) {
                float shared = max(min(right[j], r) - max(left[j], l), 0.0f) * (min(bottom[j], b) - max(top[j], t));
                alive[j] = select(and(kind[j] == same, shared > threshold * (own + area[j] - shared)), (int)0, alive[j]);
            }
        }
    }
}

static const uniform int MOST_LINKS = 2048;

// The links of many pages are fetched and divided in one flat loop. The lanes then share each page's sum.
export void pagerank(RANGE, uniform float damping, IN(int) offsets, IN(int) sources, IN(int) links, IN(float) ranks, OUT(float) next) {
    uniform float shares[MOST_LINKS + programCount];
    for (uniform i64 page = lo; page < hi;) {
        uniform int start = offsets[page];
        uniform int n = min(MOST_LINKS, offsets[hi] - start);
        foreach (e = 0 ... n) {
            int source = (sources + start)[e];
            shares[e] = ranks[source] / links[source];
        }
        for (; page < hi && offsets[page + 1] <= start + n; page++) {
            float sum = 0;
            for (uniform int e = offsets[page] - start, end = offsets[page + 1] - start; e < end; e += programCount)
                sum += select(programIndex < end - e, (shares + e)[programIndex], 0.0f);
            next[page] = 1 - damping + damping * reduce_add(sum);
        }
    }
}
